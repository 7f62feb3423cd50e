#pragma once

#include "lp/dense/dense_model.hpp"
#include "lp/dense/working_set.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp::dense {

/// Collective. Solves the model that the working set leaves, from its basis, on a tableau. The
/// solution is in scaled units, and by the set's own rows and columns; it has the duals of an
/// optimum, or the ray. `at_rest` has the values of the columns outside, and zero for those inside.
Solution solve_restricted(DenseModel& model, const WorkingSet& set, std::span<const double> at_rest,
                          const SimplexOptions& options, Saver& saver, Communicator& ranks);

}  // namespace tercet::lp::dense
