#pragma once

#include <span>
#include <vector>

#include "lp/factor/markowitz.hpp"
#include "lp/model.hpp"

namespace tercet::lp {

/// Takes the pivots of a basis that need no elimination. The kernel that is left is usually a small
/// part of it. Columns are numbered by their position in the basis.
class Singletons {
 public:
  void peel(const SparseMatrix& matrix, std::span<const Index> basic, double smallest_pivot);

  std::vector<Pivot> of_columns;  ///< First in pivot order; these columns lie wholly in U.
  std::vector<Pivot> of_rows;     ///< Next; these have entries in L.
  std::vector<Index> kernel_rows;
  std::vector<Index> kernel_columns;
  SparseMatrix kernel;
  Index entries = 0;  ///< In the whole basis.

 private:
  /// The lines that cross one line: when one is left, the exclusive or of their numbers names it.
  struct Crossing {
    Index count = 0;
    Index combined = 0;
  };

  [[nodiscard]] SparseView column(Index position) const {
    return matrix_->column(basic_[position]);
  }
  bool take(Index row, Index position, std::vector<Pivot>& pivots);
  void peel_unit_columns();
  void peel_rows();
  void peel_columns();
  void promote_row_singletons();
  void extract_kernel();

  const SparseMatrix* matrix_ = nullptr;
  std::span<const Index> basic_;
  double smallest_pivot_ = 0;
  std::vector<char> row_done_;
  std::vector<char> column_done_;
  std::vector<Crossing> rows_;
  std::vector<Crossing> columns_;
  std::vector<Index> queue_;
  std::vector<Index> row_start_;
  std::vector<Index> row_positions_;
};

}  // namespace tercet::lp
