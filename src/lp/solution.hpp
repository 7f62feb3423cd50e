#pragma once

#include <algorithm>
#include <array>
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
  /// Sums the counts, and keeps the larger of the sizes and shares.
  void add(const Statistics& more);
  void set_device_share(double on_devices, double all) {
    device_share = all > 0 ? on_devices / all : 0;
  }

  std::string method;  ///< What gave the answer, such as "dual simplex".
  std::int64_t iterations = 0;
  std::int64_t earlier_iterations = 0;  ///< Those of the runs that this one resumed from.
  std::int64_t first_order_iterations = 0;
  std::int64_t flips = 0;            ///< Simplex steps without a pivot.
  std::int64_t cycles = 0;           ///< The sparse simplex's work, by its fixed model.
  std::int64_t swept_entries = 0;    ///< Read by the dense first-order method, on all ranks.
  std::int64_t tableau_updates = 0;  ///< The dense tableau's entries, summed over the iterations.
  std::int64_t factorisations = 0;
  std::int64_t factor_entries_estimated = 0;  ///< The LU workspace's largest estimate ...
  std::int64_t factor_entries_used = 0;       ///< ... and its largest use.
  /// Of the first rank's columns, in the stage where its devices had most.
  double device_share = 0;
};

/// The counts that add up over the attempts at a model.
inline constexpr std::array summed_counts{&Statistics::iterations,
                                          &Statistics::earlier_iterations,
                                          &Statistics::first_order_iterations,
                                          &Statistics::flips,
                                          &Statistics::cycles,
                                          &Statistics::swept_entries,
                                          &Statistics::tableau_updates,
                                          &Statistics::factorisations};

inline void Statistics::add(const Statistics& more) {
  for (const auto count : summed_counts) this->*count += more.*count;
  factor_entries_estimated = std::max(factor_entries_estimated, more.factor_entries_estimated);
  factor_entries_used = std::max(factor_entries_used, more.factor_entries_used);
  device_share = std::max(device_share, more.device_share);
}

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
