#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "lp/dense/column_array.hpp"
#include "lp/dense/kernels.hpp"
#include "lp/simplex/backend.hpp"

namespace tercet::lp::dense {

/// A condensed tableau whose columns, or positions, are split over ranks and threads. Vectors by
/// row are whole, and the same on every rank; vectors by position are used only at `own()`.
class Tableau {
 public:
  struct Pivot {
    Index row;
    Index position;
  };

  /// Rank r stores positions [first[r], first[r + 1]).
  Tableau(Index rows, std::vector<Index> first, Communicator& ranks, int threads);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Positions own() const { return own_; }
  [[nodiscard]] std::span<const double> own_column(Index position) const {
    return {entries_[position - own_.first], static_cast<std::size_t>(rows_)};
  }
  [[nodiscard]] Tableau of_same_shape() const { return {rows_, first_, ranks_, threads_}; }

  /// Has fill(position, column) write each of this rank's columns, on any thread.
  void assign(const std::function<void(Index, double*)>& fill);
  void assign(const Tableau& other);

  /// Collective. Valid until the next call.
  std::span<const double> fetch_column(Index position);
  /// Collective: T x.
  std::vector<double> times(std::span<const double> x);
  void transposed_times(std::span<const double> y, std::span<double> result) const;
  /// Collective: the sum of squares of each row.
  std::vector<double> row_squares();
  [[nodiscard]] double column_squares(Index position) const;

  /// Collective. Pivots on the column last fetched. The same pass finds the inner products that
  /// update the steepest-edge weights: of each row with the pivot's row for dual edges, and of each
  /// column with the pivot's column for primal ones.
  void pivot(Pivot pivot, Edges edges, std::vector<double>& products);

  /// Collective. Pivots once in each of the ascending `positions`, on the largest entry in the
  /// `free_rows` not yet used, unless all of those are negligible or the deadline has passed.
  std::vector<Pivot> pivot_all(std::span<const Index> positions, std::vector<Index> free_rows,
                               const Deadline& deadline);

 private:
  [[nodiscard]] int owner(Index position) const;
  double* column(Index position) { return entries_[position - own_.first]; }
  void prepare_eta(const double* pivot_column, Index i);
  std::vector<Pivot> pivot_within(std::span<const Index> positions, std::vector<Index> free_rows);
  void apply_panel(std::span<const Pivot> pivots, std::span<const Index> done, int root);
  void finish_pivot_column(Pivot pivot, double inverse);

  Index rows_;
  std::vector<Index> first_;
  Positions own_;
  Communicator& ranks_;
  int threads_;
  Kernels kernels_;
  ColumnArray<double> entries_;
  std::size_t padded_;
  ColumnArray<double> scratch_;  ///< The fetched column, and the pivot's eta vector.
  ColumnArray<double> panel_;
  ColumnPasses<double> passes_;
};

}  // namespace tercet::lp::dense
