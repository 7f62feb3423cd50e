#pragma once

#include <string>

#include "lp/answer/check.hpp"
#include "lp/problem.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp {

struct SolveOptions {
  SimplexOptions simplex = {};
  bool presolve = true;
  Basis start = {};        ///< A warm start, which takes the place of presolve; empty for none.
  Saves* saves = nullptr;  ///< Where to resume from and to save, if anywhere.
};

struct Answer {
  /// Its status is proved, or is `time_limit`.
  Solution solution;
  Residuals residuals;
  /// The row or column whose lower bound lies above its upper: a proof that needs no ray.
  std::string crossed_bounds;
  Index presolved_rows = 0;
  Index presolved_columns = 0;
  int attempts = 0;  ///< Answers that were put to the check.
};

/// Collective; every rank gets the answer. Integrality is ignored. Unless the model is dense, the
/// ranks gather its columns. Throws an AgreedError if no answer passes the check.
Answer solve(Problem& problem, const SolveOptions& options, Communicator& ranks);

/// Collective. Saves the answer's basis, for a run that has long work left after the solve.
void save_solved(const Answer& answer, Saves& saves, Communicator& ranks);

}  // namespace tercet::lp
