#include "search/results/hit_list.hpp"

#include <gmock/gmock.h>

#include "search/fixtures.hpp"

namespace tercet::test {
namespace {

void add_hit(HitList& list, const Hit& hit, const Culling& culling) {
  list.add(hit, fmt::format("{}:{}@{} ", hit.subject, hit.score, hit.range.begin), culling);
}

std::string reported(const std::vector<Hit>& hits, const Culling& culling) {
  HitList list;
  for (const Hit& hit : hits) add_hit(list, hit, culling);
  list.finish(culling);
  std::string text;
  for (const Hit& hit : list.hits()) text += list.text_of(hit);
  return text;
}

Hit hit_on(std::uint64_t subject, int score, std::uint32_t begin = 0, std::uint32_t end = 100) {
  return {subject, score, 0, {begin, end}, 0, 1, 0};
}

TEST(HitList, KeepsTheBestHitOfTheBestSubjectsWithTiesByDatabaseOrder) {
  constexpr std::uint64_t beyond_32_bits = 5'000'000'000;
  EXPECT_EQ(reported({hit_on(beyond_32_bits, 80), hit_on(1, 70), hit_on(9, 80), hit_on(1, 90),
                      hit_on(1, 85), hit_on(3, 60)},
                     {3, false, 100}),
            "1:90@0 9:80@0 5000000000:80@0 ");
}

TEST(HitList, LimitsEachRangeOfALongQueryAndKeepsSeparateCopiesOfAGene) {
  EXPECT_EQ(reported({hit_on(1, 900, 0, 900), hit_on(2, 800, 30, 960), hit_on(3, 100, 870, 1500),
                      hit_on(1, 700, 2000, 2900)},
                     {1, true, 3000}),
            "1:900@0 1:700@2000 3:100@870 ");
  EXPECT_EQ(reported({hit_on(1, 900, 0, 900), hit_on(1, 90, 100, 400)}, {5, true, 3000}),
            "1:900@0 ");
}

TEST(HitList, KeepsASubjectsSeparateHspsTogetherWhateverCameFirst) {
  const std::vector<Hit> hits{
      hit_on(1, 50, 200, 300), hit_on(2, 80),           hit_on(3, 70), hit_on(4, 60),
      hit_on(1, 85, 10, 110),  hit_on(1, 40, 400, 500), hit_on(1, 90)};
  EXPECT_EQ(reported(hits, {2, false, 500, 2, true}), "1:90@0 1:50@200 2:80@0 ");
}

TEST(HitList, EndsAlikeWhateverTheOrderOfAddingAndThinning) {
  Random random(10);
  for (const bool by_range : {false, true}) {
    const Culling culling{4, by_range, 5000};
    std::vector<Hit> hits;
    for (int i = 0; i < 400; ++i) {
      const auto begin = static_cast<std::uint32_t>(random.below(4000));
      hits.push_back(hit_on(random.below(60), 50 + static_cast<int>(random.below(40)), begin,
                            begin + 30 + random.below(900)));
    }
    const std::string expected = reported(hits, culling);
    EXPECT_FALSE(expected.empty());
    for (int trial = 0; trial < 20; ++trial) {
      std::vector<HitList> parts(1 + random.below(6));
      for (const Hit& hit : hits) add_hit(parts[random.below(parts.size())], hit, culling);
      std::vector<Hit> merged;
      for (HitList& part : parts) {
        part.thin(culling);
        merged.insert(merged.end(), part.hits().rbegin(), part.hits().rend());
      }
      merged.insert(merged.end(), hits.begin(), hits.begin() + 100);  // as after a restart
      EXPECT_EQ(reported(merged, culling), expected);
    }
  }
}

}  // namespace
}  // namespace tercet::test
