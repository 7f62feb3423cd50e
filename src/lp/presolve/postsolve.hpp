#pragma once

#include <deque>
#include <vector>

#include "lp/presolve/steps.hpp"

namespace tercet::lp::presolve {

/// The record of a presolve, from which the original model's solution is rebuilt.
struct History {
  std::deque<Step> steps;
  SparseMatrix lines;  ///< The rows and columns that steps saved, each as a column.
  std::vector<Index> kept_rows;
  std::vector<Index> kept_columns;
};

/// The values, duals and basis of `original` that correspond to `solution` of `reduced`. A basis
/// is carried over whatever the status; the numbers are optimal if the given ones are.
/// Activities and the objective are left to the answer check, which computes them afresh.
Solution postsolve(const Model& original, const Model& reduced, const History& history,
                   const Solution& solution);

}  // namespace tercet::lp::presolve
