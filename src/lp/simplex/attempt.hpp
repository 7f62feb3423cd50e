#pragma once

#include <cstdint>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/plan.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp {

/// What every attempt at a model reads, and none changes.
struct Task {
  const Model& model;
  const ScaledModel& scaled;
  const SimplexOptions& options;
  const Basis& start;
};

struct Attempt {
  /// Whether the status is a result, rather than a reason for having none.
  [[nodiscard]] bool is_conclusive() const {
    return solution.status != Status::time_limit && solution.status != Status::failed;
  }

  Solution solution;
  std::int64_t work = 0;
};

/// Runs one approach, with its pricing columns split over `ranks` and their `threads`. The status
/// is `time_limit` if the deadline or the referee stopped it; in the second case there is nothing
/// else.
Attempt attempt(const Task& task, const Approach& approach, Communicator& ranks, int threads,
                const Pivoting::Referee& referee);

}  // namespace tercet::lp
