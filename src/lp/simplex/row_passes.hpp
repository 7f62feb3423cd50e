#pragma once

#include <cstdint>
#include <span>

#include "lp/simplex/backend.hpp"
#include "lp/simplex/breakpoints.hpp"
#include "lp/simplex/ranking.hpp"
#include "lp/simplex/state.hpp"

// The passes of an iteration over this rank's part of the pivot row. Each follows the row's list
// if it has one, and otherwise runs over all the positions in vectors.
namespace tercet::lp {

/// Counted work of one such pass.
inline std::int64_t pass_work(const PivotRow& row, Positions owned) {
  return row.listed ? std::int64_t{5} * row.count : owned.size() * 2 / 3;
}

/// Adds the dual breakpoints: the variables whose move off their bound would, at a rate above
/// `smallest`, lower the leaving variable (sign +1) or raise it (sign -1).
void collect_breakpoints(const State& state, const PivotRow& row, Positions owned, double sign,
                         double smallest, Breakpoints& breakpoints);

/// reduced -= step * row
void update_reduced_costs(State& state, const PivotRow& row, Positions owned, double step);

struct PrimalUpdate {
  double dual_step;
  double inverse_pivot;
  double entering_weight;
  double tolerance;
};

/// Updates the reduced costs, the steepest-edge weights (Goldfarb and Reid) and the merits.
void update_primal_pricing(State& state, const PivotRow& row, Positions owned,
                           std::span<const double> products, const PrimalUpdate& update,
                           Ranking& ranking);

}  // namespace tercet::lp
