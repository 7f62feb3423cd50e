#include <algorithm>
#include <cmath>

#include "search/scoring/composition.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/scoring/composition_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// For the residues from `first` to `end`: what each scores against all of its window.
void score_neighbours(const CompositionCorrector::Tables& tables, std::span<const Residue> protein,
                      int first, int end, std::int16_t* HWY_RESTRICT scores) {
  constexpr int side = CompositionCorrector::neighbours_each_side;
  const hn::CappedTag<std::int16_t, letter_codes> d;
  const int length = static_cast<int>(protein.size());
  const int window = std::min(length, 2 * side + 1);
  const auto window_start = [&](int i) { return std::clamp(i - side, 0, length - window); };
  const int first_start = window_start(first);
  const int starts = window_start(end - 1) - first_start + 1;
  const Residue* residues = protein.data() + first_start;

  HWY_ALIGN std::int16_t sums[CompositionCorrector::block_size]
                             [letter_codes];  // by start and letter
  for (std::size_t letter = 0; letter < standard_amino_acids; letter += hn::Lanes(d)) {
    const auto row = [&](int i)
                         HWY_ATTR { return hn::Load(d, tables.scores[residues[i]] + letter); };
    auto sum = hn::Zero(d);
    for (int i = 0; i < window; ++i) sum = hn::Add(sum, row(i));
    hn::Store(sum, d, sums[0] + letter);
    for (int start = 1; start < starts; ++start) {
      sum = hn::Add(sum, hn::Sub(row(start + window - 1), row(start - 1)));
      hn::Store(sum, d, sums[start] + letter);
    }
  }
  for (int i = first; i < end; ++i) {
    scores[i - first] = sums[window_start(i) - first_start]
                            [std::min<int>(without_flags(protein[i]), standard_amino_acids - 1)];
  }
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(score_neighbours);

namespace {
constexpr int fraction_bits = 16;
}

CompositionCorrector::CompositionCorrector(const Scoring& scoring) {
  constexpr double share = 1.0 / (2 * neighbours_each_side);
  for (int code = 0; code < residue_codes; ++code) {
    for (int letter = 0; letter < letter_codes; ++letter) {
      tables_.scores[code][letter] = static_cast<std::int16_t>(scoring.score(letter, code));
    }
    if (without_flags(code) >= standard_amino_acids) continue;
    double expected = share * scoring.score(without_flags(code), code);  // it is in its own window
    for (int other = 0; other < standard_amino_acids; ++other) {
      expected += background_percent[other] / 100 * scoring.score(without_flags(code), other);
    }
    tables_.expected[code] =
        static_cast<std::int32_t>(std::lround(std::ldexp(expected, fraction_bits)));
    tables_.share[code] = static_cast<std::int32_t>(std::lround(std::ldexp(share, fraction_bits)));
  }
}

void CompositionCorrector::correct(std::span<const Residue> protein,
                                   std::span<std::int8_t> corrections) const {
  const int length = static_cast<int>(protein.size());
  // Each residue's rounding error is carried to the next, so that a stretch's sum is right.
  std::int32_t carried = 1 << (fraction_bits - 1);
  for (int first = 0; first < length; first += block_size) {
    const int end = std::min(length, first + block_size);
    std::int16_t window_scores[block_size];
    HWY_DYNAMIC_DISPATCH(score_neighbours)(tables_, protein, first, end, window_scores);
    for (int i = first; i < end; ++i) {
      carried +=
          tables_.expected[protein[i]] - tables_.share[protein[i]] * window_scores[i - first];
      corrections[i] = static_cast<std::int8_t>(
          std::clamp(carried >> fraction_bits, least_correction, greatest_correction));
      carried &= (1 << fraction_bits) - 1;
    }
  }
}

}  // namespace tercet::search
#endif
