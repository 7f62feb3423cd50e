#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace tercet::test {
namespace {

/// The samples are what the fuzzer starts from, and every input with which it has found a fault.
TEST(FuzzSamples, AreReadOrRefusedWithAMessage) {
  int count = 0;
  for (const fuzz::Target& target : fuzz::targets) {
    const auto folder = std::filesystem::path(TERCET_FUZZ_SAMPLES) / target.name;
    if (!exists(folder)) continue;
    for (const auto& sample : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(target.read(read_file(sample.path()))) << sample.path();
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace tercet::test
