#pragma once

#include <vector>

#include "lp/dense/first_order.hpp"

namespace tercet::lp::dense {

/// The rows and columns that the tableau covers, and the status of every variable. Outside it,
/// columns are nonbasic and rows are basic. It only grows, so the rounds come to an end.
struct WorkingSet {
  /// Makes a basis of the surest columns and rows, and takes the runners-up in as well.
  static WorkingSet around(const Guess& guess, Index structurals);

  /// `margin` says for each variable how far it is from being needed. If any outside is negative,
  /// takes in those with the least margins and returns true.
  bool grow(std::vector<double> margin);

  [[nodiscard]] Positions positions() const { return {0, static_cast<Index>(columns.size())}; }
  /// The statuses of its own columns and rows.
  [[nodiscard]] Basis inner_basis() const;
  void take_inner_basis(const Basis& basis, std::int64_t more_iterations);

  Index structurals = 0;
  std::vector<BasisStatus> status = {};  ///< By variable.
  std::vector<Index> columns = {};       ///< Ascending, as are the rows.
  std::vector<Index> rows = {};
  std::int64_t iterations = 0;  ///< That led to this basis.
  /// In a save from the middle of a round: the method at work, and the dual's shifted costs.
  Edges edges = Edges::dual;
  std::vector<double> working_costs = {};
};

}  // namespace tercet::lp::dense
