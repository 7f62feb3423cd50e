#pragma once

#include <cstdint>
#include <vector>

#include "lp/factor/dense_core.hpp"
#include "lp/factor/lines.hpp"
#include "lp/factor/triangle.hpp"
#include "lp/model.hpp"

namespace tercet::lp {

struct Pivot {
  Index row = -1;
  Index column = -1;
  double value = 0;  ///< Zero pairs a dependent column with a row that got no pivot.
};

struct PivotRule {
  double threshold = 0.1;  ///< A pivot is at least this share of the largest entry in its column.
  double smallest = 0;     ///< A column with no entry this large is dependent.
};

/// LU factorisation of a square sparse matrix by Markowitz's rule with threshold pivoting, turning
/// to a dense kernel when what is left has filled in.
class Markowitz {
 public:
  void factorise(const SparseMatrix& matrix, PivotRule rule, std::size_t expected_entries);

  [[nodiscard]] std::size_t workspace_used() const { return columns_.used() + core.entries.size(); }

  std::vector<Pivot> pivots;  ///< In order; the dense core's come last.
  std::vector<Step> lower;    ///< {pivot's number, row, multiplier}
  std::vector<Step> upper;    ///< {pivot's number, column, entry}
  DenseCore core;
  std::int64_t work = 0;

 private:
  struct Cell {
    Index row;
    double value;
  };
  struct Candidate {
    Pivot pivot;
    std::int64_t fill = INT64_MAX;
    int lines_searched = 0;
  };

  void load(const SparseMatrix& matrix, std::size_t expected_entries);
  Pivot choose_pivot();
  void search_column(Index column, Candidate& best);
  void search_row(Index row, Candidate& best);
  double largest_in(Index column);
  void eliminate(const Pivot& pivot);
  void detach_column(Index column);
  void update_column(Index column, Index pivot_row, std::span<const Step> multipliers);
  void finish();

  Index size_ = 0;
  PivotRule rule_;
  std::int64_t entries_ = 0;  ///< In the active submatrix.
  Lines<Cell> columns_;
  Lines<Index> rows_;
  LengthLists columns_by_length_;
  LengthLists rows_by_length_;
  std::vector<double> largest_;     ///< By column; negative when out of date.
  std::vector<double> multiplier_;  ///< By row, for the current pivot.
  std::vector<Index> seen_in_;      ///< By row: the last column update that met it.
  Index update_number_ = 0;
  std::vector<Index> pivot_row_;
  std::vector<Index> dependent_;
};

}  // namespace tercet::lp
