#pragma once

#include <cstdint>

#include "lp/simplex/pivoting.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

enum class Algorithm : std::uint8_t { dual, primal };

/// Runs one method with perturbation from the state's basis, then clean_up().
Status optimise(Pivoting& pivoting, Algorithm algorithm);

/// The same from a basis that is probably near the optimum, so with no first phase for the dual.
Status resume(Pivoting& pivoting);

/// Follows a run that ended with `status`: takes back its perturbations, and goes on with whichever
/// method fits until the result holds for the true costs and bounds. After `optimal` and
/// `unbounded` the state's values are feasible and current; Pivoting::certificate has the ray, if
/// any.
Status clean_up(Pivoting& pivoting, Status status);

}  // namespace tercet::lp
