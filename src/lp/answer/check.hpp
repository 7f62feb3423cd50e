#pragma once

#include "lp/model.hpp"
#include "lp/solution.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

/// How far an answer is from proving its status. Each figure is relative, as docs/lp.md defines.
struct Residuals {
  static constexpr double feasibility_limit = 1e-6;
  static constexpr double gap_limit = 1e-7;
  static constexpr double ray_limit = 1e-7;

  double primal = 0;  ///< The worst violation of a bound.
  double dual = 0;    ///< The worst dual of a sign that no bound supports.
  double gap = 0;     ///< Between the primal and the dual objective.
  double ray = 0;     ///< What a ray violates, beside what it gains.

  /// False for NaN.
  [[nodiscard]] bool acceptable() const {
    return primal <= feasibility_limit && dual <= feasibility_limit && gap <= gap_limit &&
           ray <= ray_limit;
  }
};

/// Collective over `sharers`, who each hold some of the model's columns and the whole solution.
/// Trusts only the values, the row duals and the ray: the activities, reduced costs and objective
/// are computed afresh and stored. An answer without a proof gets infinite residuals.
Residuals check(const Model& model, Solution& solution, Communicator& sharers, int threads);

}  // namespace tercet::lp
