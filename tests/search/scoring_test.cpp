#include <gmock/gmock.h>

#include "search/fixtures.hpp"
#include "search/query/genetic_code.hpp"
#include "search/scoring/composition.hpp"
#include "search/scoring/masking.hpp"
#include "support/errors.hpp"
#include "support/vector_targets.hpp"

namespace tercet::test {
namespace {

std::string translated(std::string_view dna, int frame, int code = 1) {
  std::vector<std::uint8_t> bases;
  for (const char base : dna) bases.push_back(nucleotides.find(base));
  std::vector<Residue> residues;
  GeneticCode(code).translate(bases, frame, residues);
  std::string protein;
  for (const Residue residue : residues) protein += letter_of(residue);
  return protein;
}

TEST(GeneticCode, TranslatesSixFrames) {
  EXPECT_EQ(translated("ATGGCCTGGTAAG", 1), "MAW*");
  EXPECT_EQ(translated("ATGGCCTGGTAAG", 2), "WPGK");
  EXPECT_EQ(translated("ATGGCCTGGTAAG", 3), "GLV");
  EXPECT_EQ(translated("ATGGCCTGGTAAG", -1), "LTRP");
  EXPECT_EQ(translated("ATGGCCTGGTAAG", -2), "LPGH");
  EXPECT_EQ(translated("ATGGCCTGGTAAG", -3), "YQA");
  EXPECT_EQ(translated("A", -3), "");
}

TEST(GeneticCode, ResolvesAmbiguousCodonsAndKnowsNcbisVariants) {
  EXPECT_EQ(translated("GCNAARNNNTRA", 1), "AKX*");
  EXPECT_EQ(translated("TGAAGAATA", 1, 2), "W*M");
  EXPECT_EQ(translated("TGA", 1, 4), "W");
  EXPECT_EQ(translated("TGA", 1, 25), "G");
  EXPECT_EQ(error_of([] { GeneticCode(7); }), "NCBI has no genetic code 7");
}

TEST(Statistics, AgreeWithBlast) {
  // From blastx 2.12 with a read of 150 bases and a database of 90,552,213 residues.
  // BLAST prints a rounded score, and one unit is 30% of an e-value.
  const Statistics statistics(blosum62(), 90'552'213);
  EXPECT_NEAR(statistics.bit_score(242), 97.8, 0.05);
  EXPECT_NEAR(statistics.evalue(242, 50, 501) / 2.40e-25, 1, 0.25);
  EXPECT_NEAR(statistics.evalue(134, 50, 511) / 1.43e-10, 1, 0.25);
  EXPECT_NEAR(statistics.evalue(85, 50, 312) / 6.44e-04, 1, 0.25);
}

TEST(Statistics, NoScoreBelowTheLeastReachesTheEvalue) {
  const Statistics statistics(blosum62(), 100'000'000'000);
  for (const double query : {10, 50, 300, 1'000'000}) {
    const int least = statistics.least_score(1e-3, query);
    EXPECT_LE(statistics.evalue(least, query, 30), 1e-3);
    for (const double subject : {30, 60, 300, 30'000})
      EXPECT_GT(statistics.evalue(least - 1, query, subject), 1e-3);
  }
}

std::string masked_in_lower_case(const std::string& protein) {
  Random random(1);
  PaddedQuery query(protein, random);
  mask_repeats({query.residues(), protein.size()});
  std::string shown = protein;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if ((query.residues()[i] & masked_flag) != 0) shown[i] += 'a' - 'A';
  }
  return shown;
}

TEST(Masking, FlagsRepeatsOfEveryPeriodAndNothingElseOnEveryTarget) {
  const std::string plain = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSG";
  on_each_vector_target([&] {
    EXPECT_EQ(masked_in_lower_case(plain), plain);
    EXPECT_EQ(masked_in_lower_case(std::string(15, 'N') + plain),
              "N" + std::string(14, 'n') + plain);
    for (std::size_t period = 2; period <= longest_repeat_period; ++period) {
      std::string repeat;
      while (repeat.size() < period + 20) repeat += plain.substr(0, period);
      const std::string shown = masked_in_lower_case(repeat);
      EXPECT_EQ(shown.substr(0, period), plain.substr(0, period));
      EXPECT_EQ(std::ranges::count_if(shown, ::islower), repeat.size() - period) << period;
    }
  });
}

double reference_correction(std::span<const Residue> protein, int position) {
  const int length = static_cast<int>(protein.size());
  const int first = std::clamp(position - 20, 0, std::max(0, length - 41));
  double correction = 0;
  for (int i = first; i < std::min(length, first + 41); ++i) {
    if (i != position) correction -= blosum62().score(protein[position], protein[i]) / 40.0;
  }
  for (int other = 0; other < standard_amino_acids; ++other) {
    correction += background_percent[other] / 100 * blosum62().score(protein[position], other);
  }
  return correction;
}

TEST(Composition, CorrectionsAddUpToTheFormulaOnEveryTarget) {
  Random random(8);
  for (const std::size_t length : {1, 30, 41, 129, 400}) {
    const std::vector<Residue> protein = residues_of(
        random_protein(length, random) + (length > 100 ? "QQQQQQQQQQQQQQQQQQQQQQQQQ" : ""));
    on_each_vector_target([&] {
      std::vector<std::int8_t> corrections(protein.size());
      CompositionCorrector(blosum62()).correct(protein, corrections);
      double difference = 0;
      for (int i = 0; i < std::ssize(protein); ++i) {
        difference += corrections[i] - reference_correction(protein, i);
        ASSERT_LT(std::abs(difference), 0.6) << i;
      }
    });
  }
}

}  // namespace
}  // namespace tercet::test
