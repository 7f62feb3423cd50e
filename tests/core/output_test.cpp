#include "core/output.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace tercet::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFile, ReplacesTheEarlierFileOnlyAtCommit) {
  const ScratchFolder folder;
  const std::string path = folder.write("out", "old");
  const std::string text(200'000, 'x');
  OutputFile out(path);
  out.write("head");
  out.write(text);
  EXPECT_EQ(read_file(path), "old");
  out.commit();
  EXPECT_TRUE(read_file(path) == "head" + text);
}

TEST(OutputFile, LeavesNothingWithoutCommit) {
  const ScratchFolder folder;
  OutputFile(folder.write("out", "old")).write("new");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
  EXPECT_EQ(read_file(folder.path("out")), "old");
}

TEST(OutputFile, WritesThroughALink) {
  const ScratchFolder folder;
  std::filesystem::create_symlink("target", folder.path("link"));
  OutputFile out(folder.path("link"));
  out.write("new");
  out.commit();
  EXPECT_EQ(read_file(folder.path("target")), "new");
}

TEST(OutputFile, RefusesAnInputOrAMissingFolderAtOnce) {
  const ScratchFolder folder;
  const std::vector inputs{folder.write("in", "data")};
  EXPECT_THAT(error_of([&] { OutputFile(folder.path("./in"), inputs); }), HasSubstr("overwrite"));
  EXPECT_THAT(error_of([&] { OutputFile(folder.path("no/out")); }), HasSubstr("no/out: cannot"));
}

TEST(OutputFile, ReportsAFullDevice) {
  OutputFile out("/dev/full");
  out.write("text");
  EXPECT_THAT(error_of([&] { out.commit(); }, ExitCode::failed), HasSubstr("No space left"));
}

}  // namespace
}  // namespace tercet::test
