#pragma once

#include <span>

#include "lp/model.hpp"

namespace tercet::lp {

/// Sparse columns that stay on a device, and a list of those to be priced.
class SparsePricer {
 public:
  /// In the list, a column of zeros.
  static constexpr Index no_column = -1;

  /// By place in the list. They last until the next start().
  struct Products {
    std::span<const double> with_row;
    std::span<const double> with_edge;  ///< Empty if no edge was given.
  };

  virtual ~SparsePricer() = default;

  virtual void select(std::span<const Index> columns) = 0;
  virtual void replace(Index place, Index column) = 0;

  /// Begins each listed column's product with `row`, which gives the pivot row, and in the same
  /// pass that with `edge`, which updates its primal steepest-edge weight. `edge` may be null.
  virtual void start(SparseView row, const SparseView* edge) = 0;
  virtual Products finish() = 0;
};

}  // namespace tercet::lp
