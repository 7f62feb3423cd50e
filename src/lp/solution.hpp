#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

enum class Status : std::uint8_t {
  optimal,
  infeasible,
  unbounded,
  time_limit,  ///< Stopped by the deadline or a signal; the basis is the last one reached.
  failed,      ///< Numerical trouble; the driver tries again with other settings.
};

/// Where a column's value, or a row's activity (A x)_i, stands. A nonbasic fixed variable or
/// equation may carry either bound's status.
enum class BasisStatus : std::uint8_t {
  basic,
  at_lower,
  at_upper,
  at_zero,  ///< Nonbasic and free.
};

/// A proper basis has as many `basic` entries as the model has rows. One given as a warm start may
/// have more or fewer, be singular, or name an infinite bound: the solver repairs it.
struct Basis {
  std::vector<BasisStatus> columns;
  std::vector<BasisStatus> rows;

  [[nodiscard]] bool empty() const { return columns.empty() && rows.empty(); }
};

/// Counted work, for the summary and the report.
struct Statistics {
  std::string method;  ///< What gave the answer, such as "dual simplex".
  std::int64_t iterations = 0;
  std::int64_t factorisations = 0;
  std::int64_t factor_entries_estimated = 0;  ///< The LU workspace's largest estimate ...
  std::int64_t factor_entries_used = 0;       ///< ... and its largest use.
};

/// An answer in the units of the Model that was solved (unscaled, unperturbed).
///
/// Signs: reduced_costs = cost - A' row_duals. At an optimum, a column's reduced cost and a row's
/// dual are >= 0 at the lower bound, <= 0 at the upper bound, and 0 when basic.
///
/// infeasible: `ray` is a Farkas vector y, one entry a row, signed like row_duals. With d = -A' y,
///   sum_i y_i (y_i > 0 ? row_lower_i : row_upper_i)
///     + sum_j d_j (d_j > 0 ? column_lower_j : column_upper_j) > 0.
/// unbounded: `values` is a feasible point, and `ray` a direction r, one entry a column, along
///   which it stays feasible, with cost' r < 0.
struct Solution {
  Status status = Status::failed;
  double objective = 0;  ///< cost' values + offset
  std::vector<double> values;
  std::vector<double> activities;  ///< A values
  std::vector<double> row_duals;
  std::vector<double> reduced_costs;
  Basis basis;  ///< The last basis, whatever the status.
  std::vector<double> ray;
  Statistics statistics;
};

}  // namespace tercet::lp
