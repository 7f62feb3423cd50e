#pragma once

#include "lp/simplex/optimise.hpp"
#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"

namespace tercet::lp {

/// Replaces logicals of equations, which would all have to leave, by columns that keep the basis
/// triangular: free ones first, then those with the fewest bounds and entries.
void crash(const ScaledModel& model, Algorithm algorithm, Pivoting& pivoting);

}  // namespace tercet::lp
