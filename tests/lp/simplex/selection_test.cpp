#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "lp/simplex/breakpoints.hpp"
#include "lp/simplex/ranking.hpp"
#include "lp/simplex/sifting.hpp"
#include "support/vector_targets.hpp"

namespace tercet::lp {
namespace {

TEST(Breakpoints, PreferTheLargerOfTwoPivotsThatTieWithinTheTolerance) {
  Breakpoints points;
  points.start(1, 1e-7);
  points.add(0, 1, 0, 1e-3, infinity);
  points.add(1, 1, 1e-5, 1, infinity);
  points.add(2, 1, 1, 100, infinity);
  EXPECT_EQ(points.choose()->index, 1);
  EXPECT_TRUE(points.passed().empty());
}

TEST(Breakpoints, StepBackFromATinyPivot) {
  Breakpoints points;
  points.start(10, 1e-7);
  points.add(0, 1, 1, 1, 1);
  points.add(1, 1, 2, 1, 1);
  points.add(2, 1, 1e-3, 1e-5, infinity);
  EXPECT_EQ(points.choose()->index, 1);
  ASSERT_EQ(points.passed().size(), 1);
  EXPECT_EQ(points.passed()[0].index, 0);
}

TEST(Breakpoints, ChooseNoneIfTheSlopeOutlastsThem) {
  Breakpoints points;
  points.start(10, 1e-7);
  points.add(0, 1, 1, 1, 4);
  points.add(1, 1, 2, 1, 4);
  EXPECT_EQ(points.choose(), nullptr);
}

TEST(Breakpoints, StopWhereAFullSortUsesUpTheSlope) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    double slope = random.uniform(1, 300);
    Breakpoints points;
    points.start(slope, 1e-13);
    std::vector<Breakpoint> all;
    for (Index j = 0; j < 1000; ++j) {
      const double size = random.uniform(1, 2);
      const double slack = random.uniform();
      all.push_back({slack / size, slack, size, random.chance(0.003) ? infinity : size, j, 1});
      if (slack <= points.limit() * size) points.add(all.back());
    }
    std::ranges::sort(all, {}, &Breakpoint::ratio);
    std::size_t passed = 0;
    while ((slope -= all[passed].drop) > 0) ++passed;
    EXPECT_EQ(points.choose()->index, all[passed].index);
    EXPECT_EQ(points.passed().size(), passed);
  }
}

TEST(Ranking, FindsTheFirstOfTheGreatestAfterAnyChanges) {
  test::on_each_vector_target([] {
    for (const Index size : {1, 64, 65, 5000}) {
      Random random(size);
      Ranking ranking;
      ranking.reset(size);
      EXPECT_EQ(ranking.best(), -1);
      const std::span<float> merits(ranking.merits(), size);
      for (int round = 0; round < 200; ++round) {
        std::vector<Index> changed(1 + random.below(round % 10 == 0 ? size : 3));
        for (Index& i : changed) i = static_cast<Index>(random.below(size));
        for (const Index i : changed) merits[i] = static_cast<float>(1 + random.below(500));
        ranking.refresh(changed);
        EXPECT_EQ(ranking.best(), std::ranges::max_element(merits) - merits.begin());
        ranking.set(ranking.best(), 0);
      }
    }
  });
}

TEST(Sifting, KeepsTheLeastKeysAndNoInfiniteOne) {
  Random random(1);
  std::vector<double> keys(20'000);
  for (double& key : keys) key = random.chance(0.5) ? infinity : std::floor(random.uniform(0, 900));
  std::vector<double> sorted = keys;
  std::ranges::sort(sorted);
  const std::vector<Index> chosen = least_of(keys, 700);
  EXPECT_EQ(chosen.size(), 700);
  EXPECT_TRUE(std::ranges::is_sorted(chosen));
  for (const Index j : chosen) EXPECT_LE(keys[j], sorted[699]);
  EXPECT_EQ(std::ssize(least_of(keys, 20'000)), 20'000 - std::ranges::count(keys, infinity));
}

}  // namespace
}  // namespace tercet::lp
