#pragma once

#include <functional>

#include "lp/dense/column_array.hpp"
#include "lp/dense/kernels.hpp"
#include "lp/dense/tableau_part.hpp"

namespace tercet::lp::dense {

/// Columns of a tableau that the CPU's threads share. Every call is done when it returns.
class HostTableau final : public TableauPart {
 public:
  HostTableau(Index rows, Index columns, int threads);

  /// Has write(position, column) set each column's rows, on any thread.
  void fill(const std::function<void(Index, double*)>& write);
  [[nodiscard]] const double* column(Index position) const { return entries_[position]; }

  void load(const double* source) override;
  void read_column(Index position, double* column) override;
  void read_row(Index i, double* by_position) override;
  void multiply(const double* by_position, double* by_row) override;
  void multiply_transposed(const double* by_row, double* by_position) override;
  void squares(Edges edges, double* sums) override;
  void pivot(Pivot pivot, const double* edge, Edges edges, double* products) override;
  void pivot_panel(std::span<const Pivot> pivots, const double* panel) override;
  void wait() override {}

 private:
  [[nodiscard]] bool holds(Index position) const { return position >= 0 && position < columns_; }
  [[nodiscard]] Index tiles() const;

  Index columns_;
  std::size_t padded_;
  Kernels kernels_;
  ColumnArray<double> entries_;
  ColumnArray<double> eta_;
  ColumnArray<double> tiled_panel_;
  ColumnPasses<double> passes_;
};

}  // namespace tercet::lp::dense
