#pragma once

#include <cstdint>

#include "lp/model.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// A seeded model with every kind of row and bound, built around its own answer.
struct Recipe {
  Index rows = 100;
  Index columns = 200;
  double entries_per_column = 5;    ///< On average.
  double degeneracy = 0.1;          ///< The share of bounds that are tight with a zero dual.
  int scale_exponent = 0;           ///< Rows and columns are scaled by up to 2 to the +- this.
  Status status = Status::optimal;  ///< `infeasible` adds a row, and `unbounded` a column.
  std::uint64_t seed = 1;
};

struct Generated {
  Model model;
  double optimum;  ///< If the recipe asked for one.
};

Generated generate(const Recipe& recipe);

/// The dense family of Tsugane and Hirotsu: max c'x subject to A x <= b and x >= 0, written as a
/// minimum, with this share of A's entries negative. The last row bounds the sum of x.
Model generate_dense(Index rows, Index columns, double negative_share, std::uint64_t seed);

}  // namespace tercet::lp
