#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tercet::lp {

/// Numbers rows, columns and matrix entries. The readers refuse a model that would overflow it.
using Index = std::int32_t;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// One column of a SparseMatrix: `value[k]` lies in row `index[k]`.
struct SparseView {
  std::span<const Index> index;
  std::span<const double> value;

  [[nodiscard]] Index size() const { return static_cast<Index>(index.size()); }

  [[nodiscard]] double dot(std::span<const double> dense) const {
    double sum = 0;
    for (Index k = 0; k < size(); ++k) sum += value[k] * dense[index[k]];
    return sum;
  }

  /// dense += factor * this
  void add_to(std::span<double> dense, double factor) const {
    for (Index k = 0; k < size(); ++k) dense[index[k]] += factor * value[k];
  }
};

/// Compressed sparse columns. A column holds no zero and no row twice, in no particular order.
struct SparseMatrix {
  Index rows = 0;
  std::vector<Index> start{0};  ///< Column j is entries [start[j], start[j + 1]).
  std::vector<Index> index;
  std::vector<double> value;

  [[nodiscard]] Index columns() const { return static_cast<Index>(start.size()) - 1; }
  [[nodiscard]] Index entries() const { return start.back(); }

  [[nodiscard]] SparseView column(Index j) const {
    const auto count = static_cast<std::size_t>(start[j + 1] - start[j]);
    return {{index.data() + start[j], count}, {value.data() + start[j], count}};
  }

  /// Adds an entry to the column being built, which end_column() closes.
  void push(Index row, double entry) {
    index.push_back(row);
    value.push_back(entry);
  }
  void end_column() { start.push_back(static_cast<Index>(index.size())); }

  /// The rows as columns, each in ascending order.
  [[nodiscard]] SparseMatrix transposed() const;
};

/// minimise    cost' x + offset
/// subject to  row_lower <= A x <= row_upper,  column_lower <= x <= column_upper
///
/// A missing bound is -infinity or +infinity; every other number is finite. The solvers may assume
/// that lower <= upper, and must take a model with no rows, no columns or empty ones.
struct Model {
  SparseMatrix matrix;
  std::vector<double> cost;
  double offset = 0;
  std::vector<double> column_lower;
  std::vector<double> column_upper;
  std::vector<double> row_lower;
  std::vector<double> row_upper;

  [[nodiscard]] Index rows() const { return matrix.rows; }
  [[nodiscard]] Index columns() const { return matrix.columns(); }
};

}  // namespace tercet::lp
