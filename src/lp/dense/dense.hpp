#pragma once

#include "lp/problem.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp::dense {

/// Whether the matrix is full enough, and large enough, for the dense path to be the faster.
bool suits(const Problem& problem);

/// Collective; a rank needs only its share of the columns. A first-order method guesses the optimal
/// basis, unless `start` gives one. The simplex then runs on a tableau of the rows and columns that
/// might matter, and those that prove to be missing are added until none is.
/// Activities, reduced costs and the objective are left to the answer check.
Solution solve(const Problem& problem, const SimplexOptions& options, const Basis& start,
               Communicator& ranks);

}  // namespace tercet::lp::dense
