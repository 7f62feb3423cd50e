#include <gmock/gmock.h>

#include <map>

#include "search/cpu/banded.hpp"
#include "search/cpu/subject_block.hpp"
#include "search/cpu/ungapped.hpp"
#include "search/fixtures.hpp"
#include "support/vector_targets.hpp"

namespace tercet::test {
namespace {

/// Members of one family from near-identical to unrelated, some cut short, some flagged as masked.
std::vector<std::vector<Residue>> varied_subjects(std::size_t count, Random& random) {
  std::vector<std::vector<Residue>> subjects;
  for (std::size_t i = 1; i <= count; ++i) {
    const Generator family{.family_size = 1000, .divergence = 0.9};
    std::string protein = family.protein(i) + "BZXU*";
    if (i % 5 == 0) protein = protein.substr(random.below(protein.size()), 1 + random.below(60));
    subjects.push_back(residues_of(protein));
    if (i % 3 == 0) subjects.back()[random.below(protein.size())] |= masked_flag;
  }
  return subjects;
}

std::map<std::uint32_t, Alignment> align_all(const QueryRows& query, std::vector<Band> bands,
                                             std::size_t strip_bytes, int least_score = 1) {
  std::map<std::uint32_t, Alignment> found;
  BandedAligner(blosum62(), strip_bytes)
      .align(query, bands,
             {[&] { return least_score; },
              [&](const Band& band, const Alignment& alignment) {
                found[band.subject_number] = alignment;
              }});
  return found;
}

TEST(BandedAligner, MatchesTheReferenceInAnyBandStripAndTarget) {
  Random random(4);
  PaddedQuery query(Generator().protein(0), random);
  const auto subjects = varied_subjects(70, random);
  std::vector<Band> bands;
  std::map<std::uint32_t, Alignment> expected;
  std::size_t gaps = 0;
  for (std::uint32_t i = 0; i < subjects.size(); ++i) {
    const int low = i % 7 == 0 ? 1 - query.rows().length : -static_cast<int>(random.below(40));
    const int high =
        i % 7 == 0 ? static_cast<int>(subjects[i].size()) - 1 : static_cast<int>(random.below(30));
    bands.push_back({subjects[i], i, low, high});
    const Alignment alignment = reference_alignment(query.rows(), subjects[i], low, high);
    if (alignment.score > 0) expected[i] = alignment;
    gaps += alignment.gaps.size();
  }
  EXPECT_GT(gaps, 50U);
  on_each_vector_target([&] {
    // Whole matrices, several strips, and strips so small that only single lanes fit.
    for (const std::size_t strip_bytes : {1 << 24, 60'000, 100}) {
      EXPECT_TRUE(align_all(query.rows(), bands, strip_bytes) == expected) << strip_bytes;
    }
  });
}

TEST(BandedAligner, LosesNoBandWhoseScoreWasUnderestimated) {
  Random random(8);
  PaddedQuery query(Generator().protein(0), random);
  const auto subjects = varied_subjects(150, random);
  std::vector<Band> bands;
  for (std::uint32_t i = 0; i < subjects.size(); ++i) {
    bands.push_back(
        {subjects[i], i, -static_cast<int>(random.below(90)), static_cast<int>(random.below(30))});
  }
  const auto all = align_all(query.rows(), bands, 1 << 21);
  std::vector<int> scores;
  scores.reserve(all.size());
  for (const auto& found : all) scores.push_back(found.second.score);
  std::ranges::sort(scores);
  ASSERT_TRUE(scores.front() < 50 && scores.back() > 500);
  for (Band& band : bands) band.estimate = band.subject_number % 9 == 0 ? 1000 : 0;
  // Each bar is some band's own score, on either side of what eight bits hold.
  for (std::size_t rank = 0; rank < scores.size(); rank += 11) {
    auto expected = all;
    std::erase_if(expected, [&](const auto& found) { return found.second.score < scores[rank]; });
    on_each_vector_target([&] {
      EXPECT_TRUE(align_all(query.rows(), bands, 1 << 21, scores[rank]) == expected)
          << scores[rank];
    });
  }
}

TEST(BandedAligner, WidensScoresThatOverflowSixteenBits) {
  Random random(5);
  const std::string protein = random_protein(14'000, random);
  PaddedQuery query(protein, random);
  const std::vector<Residue> subject = residues_of(protein.substr(0, 9000) + protein.substr(9003));
  int expected = -14;
  for (int row = 0; row < 14'000; ++row) {
    if (row < 9000 || row >= 9003)
      expected += query.rows().score(blosum62(), row, query.residues()[row]);
  }
  on_each_vector_target([&] {
    const Alignment alignment = align_all(query.rows(), {{subject, 0, -8, 8}}, 1 << 21).at(0);
    EXPECT_GT(alignment.score, UINT16_MAX);
    EXPECT_NEAR(alignment.score, expected, 2);  // the gap may slide to rows with other corrections
    EXPECT_EQ(alignment.query_end - alignment.query_begin, 14'000);
    EXPECT_THAT(alignment.gaps, testing::ElementsAre(testing::Field(&Gap::length, -3)));
  });
}

TEST(SubjectBlock, ScoresMatchTheReferenceUpToSaturationOnEveryTarget) {
  Random random(6);
  PaddedQuery query(Generator().protein(0).substr(0, 130), random);
  for (const std::size_t count : {1, 33, 64}) {
    const auto subjects = varied_subjects(count, random);
    std::vector<int> expected(count);
    for (std::size_t i = 0; i < count; ++i)
      expected[i] =
          std::min(255, reference_alignment(query.rows(), subjects[i], -1000, 1000).score);
    on_each_vector_target([&] {
      SubjectBlock block;
      block.assign(std::vector<std::span<const Residue>>(subjects.begin(), subjects.end()));
      std::array<std::uint8_t, SubjectBlock::capacity> scores{};
      block.score(blosum62(), query.rows(), scores);
      EXPECT_EQ(std::vector<int>(scores.begin(), scores.begin() + count), expected);
    });
  }
}

TEST(Ungapped, ScoresMatchThePlainLoopUpToSaturationOnEveryTarget) {
  Random random(7);
  PaddedQuery query(Generator().protein(0), random);
  std::vector<Residue> residues;
  std::vector<std::uint32_t> starts;
  for (const auto& subject : varied_subjects(150, random)) {
    starts.push_back(residues.size());
    residues.insert(residues.end(), subject.begin(), subject.end());
    residues.push_back(padding_residue);
  }
  residues.resize(residues.size() + 128, padding_residue);
  for (const int length : {1, 17, 50, 96}) {
    const QueryRows rows = query.rows().part(0, length);
    for (const std::size_t count : {1, 2, 16, 17, 33, 150}) {
      std::vector<std::uint8_t> expected(count);
      for (std::size_t i = 0; i < count; ++i)
        expected[i] = std::min(255, ungapped_score(blosum62(), rows, &residues[starts[i]]));
      on_each_vector_target([&] {
        std::vector<std::uint8_t> scores(count);
        ungapped_scores(blosum62(), rows, residues.data(), std::span(starts).first(count),
                        scores.data());
        EXPECT_EQ(scores, expected);
      });
    }
  }
}

}  // namespace
}  // namespace tercet::test
