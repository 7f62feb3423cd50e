#pragma once

#include <span>

#include "lp/simplex/ranking.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp {

/// With a the column's entry and t the product of the same row: value -= step a, and
/// weight += a (quadratic a + linear t), which is Forrest and Goldfarb's recurrence.
struct DualUpdate {
  double step;
  double quadratic;
  double linear;
  double tolerance;
};

/// The dual simplex's pass over a column: updates the basic variables' values, weights and merits.
void update_basic_variables(State& state, SparseView column, std::span<const double> products,
                            const DualUpdate& update, Ranking& ranking);

}  // namespace tercet::lp
