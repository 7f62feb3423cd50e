#pragma once

#include <span>

#include "search/scoring/scoring.hpp"

namespace tercet::search {

/// Bounds on a correction, which the kernels' 8-bit arithmetic relies on.
inline constexpr int least_correction = -8;
inline constexpr int greatest_correction = 4;

/// Corrects each query residue's scores for local composition (Hauser, Steinegger and Soeding,
/// 2016): it subtracts how much better the residue scores against its neighbours than against
/// proteins at large, which is what an unrelated subject of like composition would gain.
class CompositionCorrector {
 public:
  explicit CompositionCorrector(const Scoring& scoring);

  void correct(std::span<const Residue> protein, std::span<std::int8_t> corrections) const;

  static constexpr int neighbours_each_side = 20;
  static constexpr int block_size = 128;

  /// A correction is `expected` less `share` times the score against the window, in fixed point.
  /// Both are zero for rare letters.
  struct Tables {
    alignas(64) std::int16_t scores[residue_codes][letter_codes];  // by neighbour, then letter
    std::int32_t expected[residue_codes];
    std::int32_t share[residue_codes];
  };

 private:
  Tables tables_{};
};

}  // namespace tercet::search
