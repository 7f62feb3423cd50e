#pragma once

#include <cstdint>
#include <vector>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"

namespace tercet::lp {

/// A point near the optimum, but no vertex, and feasible only roughly.
struct Estimate {
  /// Relative; a value this near a bound is at it.
  static constexpr double precision = 1e-6;

  std::vector<double> values;  ///< By structural column.
  std::vector<double> duals;   ///< By row.
};

/// Roughly the most counted work that an estimate takes.
std::int64_t first_order_work(const ScaledModel& model);

/// Runs the primal-dual hybrid gradient method, with reflection, Halpern's anchor and restarts (Lu
/// and Yang), in single precision. `pivoting` counts the work, and may end it early.
Estimate estimate_optimum(const ScaledModel& model, Pivoting& pivoting);

}  // namespace tercet::lp
