#include "core/parallel_for.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace tercet::test {
namespace {

TEST(ParallelFor, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  parallel_for(visits.size(), 3, [&](std::size_t index, int) { ++visits[index]; });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestIndex) {
  const auto fail_from_seven = [](std::size_t index, int) {
    if (index >= 7) throw InputError("index {}", index);
  };
  EXPECT_EQ(error_of([&] { parallel_for(100, 4, fail_from_seven); }), "index 7");
}

}  // namespace
}  // namespace tercet::test
