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

  struct Tables {
    alignas(64) std::int16_t scores[residue_codes][letter_codes];  // 0 for masked and padding
    std::int32_t background[letter_codes];                         // mean score, times 2^16
  };

 private:
  Tables tables_{};
};

}  // namespace tercet::search
