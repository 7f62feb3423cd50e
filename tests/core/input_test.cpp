#include "core/input.hpp"

#include <gmock/gmock.h>

#include "core/random.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

class CompressedInput : public testing::TestWithParam<const char*> {
 protected:
  CompressedInput() {
    Random random(1);
    for (int i = 0; i < 300'000; ++i) text += "ACGT\n"[random.below(5)];
    packed = run_program({GetParam(), "-c"}, folder.write("plain", text)).out;
  }

  std::string read(std::string_view content) const {
    return std::string(FileText(folder.write("input", content)).text());
  }

  ScratchFolder folder;
  std::string text;
  std::string packed;
};

TEST_P(CompressedInput, GivesThePlainText) { EXPECT_TRUE(read(packed) == text); }

TEST_P(CompressedInput, ReadsEveryMemberOfAJoinedFile) {
  EXPECT_TRUE(read(packed + packed) == text + text);
}

TEST_P(CompressedInput, IsRefusedWhenCutShort) {
  for (const std::size_t size : {std::size_t{8}, packed.size() / 2, packed.size() - 1}) {
    EXPECT_THAT(error_of([&] { read(packed.substr(0, size)); }), HasSubstr("cut short")) << size;
    EXPECT_THAT(error_of([&] { read(packed + packed.substr(0, size)); }), HasSubstr("cut short"));
  }
}

TEST_P(CompressedInput, IsRefusedWhenABitIsFlipped) {
  packed[packed.size() / 2] ^= 4;
  EXPECT_THAT(error_of([&] { read(packed); }), HasSubstr("input: the"));
}

INSTANTIATE_TEST_SUITE_P(Formats, CompressedInput, testing::Values("gzip", "bzip2", "xz", "zstd"));

TEST(FileText, DropsAByteOrderMarkAndRefusesUtf16) {
  const ScratchFolder folder;
  EXPECT_EQ(FileText(folder.write("a", "\xef\xbb\xbfhi")).text(), "hi");
  EXPECT_EQ(FileText(folder.write("empty", "")).text(), "");
  EXPECT_THAT(error_of([&] { FileText(folder.write("b", "\xff\xfeh")); }), HasSubstr("UTF-16"));
}

TEST(FileText, NamesAFileThatItCannotRead) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { FileText(folder.path("absent")); }), HasSubstr("absent: cannot read"));
  EXPECT_THAT(error_of([&] { FileText(folder.path("")); }), HasSubstr("Is a directory"));
}

}  // namespace
}  // namespace tercet::test
