#pragma once

#include <functional>

#include "qr/matrix/axis.hpp"
#include "qr/matrix/grid.hpp"

namespace tercet::qr {

/// A matrix dealt out over a grid in blocks, as ScaLAPACK does, in someone else's memory.
struct DistributedView {
  View local;
  Axis rows;
  Axis columns;
  const Grid* grid = nullptr;

  DistributedView block(Range row_range, Range column_range) const {
    return {local.block(rows.local(row_range), columns.local(column_range)), rows.slice(row_range),
            columns.slice(column_range), grid};
  }
  Index diagonal() const { return std::min(rows.size, columns.size); }
};

/// The whole of `matrix` on a grid of one rank.
inline DistributedView on_one_rank(View matrix, const Grid& grid) {
  return {matrix, {matrix.rows}, {matrix.columns}, &grid};
}

/// Zeros that start on a cache line. Large amounts take no memory until they are written.
class Pages {
 public:
  Pages() = default;
  explicit Pages(Index doubles);
  double* data() const { return values_; }

 private:
  struct Free {
    void operator()(void* block) const;
  };
  std::unique_ptr<void, Free> block_;
  double* values_ = nullptr;
};

/// A distributed matrix that owns this rank's share.
class DistributedMatrix {
 public:
  DistributedMatrix() = default;
  /// Collective. Zeros, in square blocks of side `block`.
  DistributedMatrix(const Grid& grid, Index rows, Index columns, Index block);

  DistributedView view() const { return {local_, rows_, columns_, &grid_}; }
  View local() const { return local_; }
  const Axis& rows() const { return rows_; }
  const Axis& columns() const { return columns_; }
  const Grid& grid() const { return grid_; }

  /// Collective. Zeros, dealt out by the same rule.
  DistributedMatrix zeros(Index rows, Index columns) const {
    return {grid_, rows, columns, rows_.block};
  }
  /// Collective.
  DistributedMatrix clone(int threads) const;
  /// Collective.
  DistributedMatrix select_columns(std::span<const Index> columns) const;
  /// Collective, but moves nothing between ranks: the result is on the transposed grid.
  DistributedMatrix transposed() const;

 private:
  Grid grid_;
  Axis rows_;
  Axis columns_;
  Pages pages_;
  View local_;
};

/// The rows of `whole` that `axis` gives to this rank.
Matrix my_rows(ConstView whole, const Axis& axis);

/// Collective over `ranks`, who share out `axis`. All rows, from each rank's own.
Matrix all_rows(ConstView mine, const Axis& axis, Communicator& ranks);

/// Collective. The whole of a small matrix, on every rank.
Matrix gathered(const DistributedView& matrix);

/// Puts this rank's entries in their places in the whole of a small matrix.
void place_mine(const DistributedView& matrix, View whole);

/// Takes this rank's entries from the whole of a small matrix.
void keep_mine(ConstView whole, const DistributedView& matrix);

/// Zeroes the entries below the diagonal.
void keep_upper(const DistributedView& matrix);

/// Collective. A column of f(my part of each column), reduced over the ranks that share it.
Matrix reduce_columns(const DistributedView& matrix, Reduction reduction, int threads,
                      const std::function<double(std::span<const double>)>& f);

/// Collective across the grid. This rank's rows of the listed columns.
Matrix shared_columns(const DistributedView& matrix, std::span<const Index> columns);
Matrix shared_columns(const DistributedView& matrix, Range columns);

}  // namespace tercet::qr
