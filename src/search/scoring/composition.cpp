#include "search/scoring/composition.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tercet::search {
namespace {

constexpr int neighbours_each_side = 20;
constexpr int fixed_one = 1 << 16;

}  // namespace

CompositionCorrector::CompositionCorrector(const Scoring& scoring) {
  for (int letter = 0; letter < letter_codes; ++letter) {
    for (int other = 0; other < residue_codes; ++other) {
      tables_.scores[other][letter] = static_cast<std::int16_t>(scoring.score(letter, other));
    }
    double mean = 0;
    for (int other = 0; other < standard_amino_acids; ++other) {
      mean += background_percent[other] / 100 * scoring.score(letter, other);
    }
    tables_.background[letter] = static_cast<std::int32_t>(std::lround(mean * fixed_one));
  }
}

void CompositionCorrector::correct(std::span<const Residue> protein,
                                   std::span<std::int8_t> corrections) const {
  const int length = static_cast<int>(protein.size());
  const int window = std::min(length, 2 * neighbours_each_side + 1);
  const int share = fixed_one / std::max(window - 1, 2 * neighbours_each_side);
  std::array<std::int16_t, letter_codes> sums{};  // each letter's score against the window
  for (const Residue residue : protein.first(window)) {
    for (int letter = 0; letter < letter_codes; ++letter)
      sums[letter] += tables_.scores[residue][letter];
  }
  for (int i = 0; i < length; ++i) {
    if (i > neighbours_each_side && i + neighbours_each_side < length) {
      const std::int16_t* entering = tables_.scores[protein[i + neighbours_each_side]];
      const std::int16_t* leaving = tables_.scores[protein[i - neighbours_each_side - 1]];
      for (int letter = 0; letter < letter_codes; ++letter)
        sums[letter] += entering[letter] - leaving[letter];
    }
    const Residue letter = protein[i] & ~unseeded_flag;
    if (letter >= standard_amino_acids) {
      corrections[i] = 0;
      continue;
    }
    const int excess =
        (sums[letter] - tables_.scores[letter][letter]) * share - tables_.background[letter];
    corrections[i] = static_cast<std::int8_t>(
        std::clamp((fixed_one / 2 - excess) >> 16, least_correction, greatest_correction));
  }
}

}  // namespace tercet::search
