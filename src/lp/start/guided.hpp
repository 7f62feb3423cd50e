#pragma once

#include <span>
#include <vector>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/start/first_order.hpp"

namespace tercet::lp {

/// Sets the state's basis from an estimate of the optimum, which is refined for longer the dearer
/// pivots are. Returns the estimated duals.
std::vector<double> start_from_estimate(const ScaledModel& model, FirstOrder& first_order,
                                        Pivoting& pivoting);

/// The dual simplex from those duals, and then the primal simplex to take back their errors. With
/// no `duals`, it goes on from the working costs of a run that was stopped.
Status optimise_guided(const ScaledModel& model, std::span<const double> duals, Pivoting& pivoting);

}  // namespace tercet::lp
