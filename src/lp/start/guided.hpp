#pragma once

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// From the basis of logicals: estimates the optimum by a first-order method, and starts the dual
/// simplex at the estimated duals. The columns that belong in the basis then have the least ratios,
/// so on a hard model most of them enter once and stay.
Status optimise_guided(const ScaledModel& model, Pivoting& pivoting);

}  // namespace tercet::lp
