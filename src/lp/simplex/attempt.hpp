#pragma once

#include <atomic>
#include <cstdint>

#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/plan.hpp"
#include "lp/simplex/pricing.hpp"
#include "lp/simplex/scaled_model.hpp"
#include "lp/simplex/simplex.hpp"

namespace tercet::lp {

/// What all attempts at a model share.
struct Task {
  /// On this rank: for a reason that is not the referee's.
  [[nodiscard]] bool must_stop() const { return is_halted || options.must_stop(); }

  const Model& model;
  const ScaledModel& scaled;
  const SimplexOptions& options;
  const Basis& start;
  PricingDevices devices = {};
  mutable std::atomic<bool> is_halted = false;  ///< Another rank of a race has had to stop.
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
/// is `time_limit` if it had to stop or the referee stopped it; in the second case there is nothing
/// else. It resumes from the approach's slot of the checkpoint, and saves there.
Attempt attempt(const Task& task, const Approach& approach, Communicator& ranks, int threads,
                const Pivoting::Referee& referee);

}  // namespace tercet::lp
