#pragma once

#include "lp/simplex/optimise.hpp"
#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/scaled_model.hpp"

namespace tercet::lp {

/// Brings free columns into the basis of logicals, and replaces the logicals of equations, which
/// would all have to leave, by columns with few bounds and entries. The basis stays triangular.
void crash(const ScaledModel& model, Algorithm algorithm, Pivoting& pivoting);

}  // namespace tercet::lp
