#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tercet::search {

/// Gap costs for which the distribution of a matrix's chance scores is known, with its parameters.
struct GapCosts {
  int open;
  int extend;
  double lambda;
  double k;
  double a;
  double alpha;
  double sigma;
};

struct Matrix {
  /// The first this many of `amino_acids`.
  static constexpr int letters = 25;
  using Triangle = std::array<std::int8_t, letters*(letters + 1) / 2>;

  int score(int first, int second) const {
    return first < second ? score(second, first) : scores[first * (first + 1) / 2 + second];
  }

  std::string_view name;
  const Triangle& scores;
  std::span<const GapCosts> gap_costs;  // BLAST's default first
  double ungapped_a;
  double ungapped_alpha;
};

std::span<const Matrix> matrices();

}  // namespace tercet::search
