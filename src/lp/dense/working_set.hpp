#pragma once

#include <vector>

#include "lp/dense/first_order.hpp"

namespace tercet::lp::dense {

/// The rows and columns that the tableau covers, and the status of every variable. Outside it,
/// columns are nonbasic and rows are basic. It only grows, so the rounds come to an end.
class WorkingSet {
 public:
  /// Makes a basis of the surest columns and rows, and takes the runners-up in as well.
  WorkingSet(const Guess& guess, Index structurals);

  /// `margin` says for each variable how far it is from being needed. If any outside is negative,
  /// takes in those with the least margins and returns true.
  bool grow(std::span<const double> margin);

  std::vector<BasisStatus> status;  ///< By variable.
  std::vector<Index> columns;       ///< Ascending, as are the rows.
  std::vector<Index> rows;

 private:
  /// The columns, or the rows, that are outside, in ascending order of `key`.
  [[nodiscard]] std::vector<Index> outside(bool of_columns, std::span<const double> key) const;
  void take_first(std::span<const Index> variables, std::size_t count);

  Index structurals_;
  std::vector<std::uint8_t> is_inside_;
};

}  // namespace tercet::lp::dense
