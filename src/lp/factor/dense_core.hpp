#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// The part of a basis that elimination has filled in, factorised in place by partial pivoting.
struct DenseCore {
  /// Columns are eliminated, and applied in solves, this many at a time.
  static constexpr Index panel = 4;
  /// Zeros after each column, so that the widest vector needs no remainder loop.
  static constexpr Index padding = 8;

  void reset(Index order);

  /// Leaves L below the diagonal and U on and above it, with `row` permuted to match. A column
  /// with no pivot of this size is dependent: it is treated as a unit vector, and listed.
  void factorise(double smallest_pivot);

  [[nodiscard]] double& at(Index i, Index j) { return entries[j * stride + i]; }
  [[nodiscard]] double at(Index i, Index j) const { return entries[j * stride + i]; }

  Index size = 0;
  std::ptrdiff_t stride = 0;
  std::vector<double> entries;
  std::vector<Index> row;
  std::vector<Index> dependent;
};

/// A dense unit lower triangle on slots [first, last), stored as panels of columns.
class DenseTriangle {
 public:
  /// Takes the core's L or, with each column divided by its pivot, the transpose of its U.
  void assign(const DenseCore& core, Index first, bool upper);

  /// Zeroes a slot's row and column, if it is one of ours.
  void retire(Index slot);

  /// Solves with the triangle or its transpose, for one or two interleaved right-hand sides, which
  /// are indexed by slot. Returns the counted work.
  std::int64_t solve(double* x, int sides, bool forward) const;

  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index last() const { return first_ + size_; }

  /// Columns [j, j + panel) from row j down, each `stride` long.
  struct Panel {
    std::ptrdiff_t offset;
    std::ptrdiff_t stride;
  };

 private:
  double& at(Index i, Index j);

  Index first_ = 0;
  Index size_ = 0;
  std::vector<Panel> panels_;
  std::vector<double> entries_;
  mutable std::vector<double> sides_;
};

}  // namespace tercet::lp
