#include "lp/simplex/simplex.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "lp/simplex/attempt.hpp"
#include "lp/simplex/plan.hpp"
#include "lp/simplex/race.hpp"

namespace tercet::lp {
namespace {

/// Ranks that split the columns each repeat the work on the basis, and must get the same bits. They
/// do if they run the same instructions, so on unlike nodes all keep to those that they share.
void agree_on_vector_target(Communicator& ranks) {
  if (ranks.size() == 1) return;
  const std::int64_t mine = hwy::SupportedTargets();
  const std::vector<std::int64_t> all = ranks.allgather_value(mine);
  const std::int64_t shared = std::reduce(all.begin(), all.end(), mine, std::bit_and{});
  if (shared != mine) hwy::DisableTargets(~shared);
}

/// All ranks and threads work on one approach at a time. The first has a short trial; it gets the
/// whole job if the second fails.
Attempt take_turns(const Task& task, const Plan& plan, Communicator& ranks) {
  agree_on_vector_target(ranks);
  const auto run = [&](const Approach& approach, std::int64_t most_work) {
    return attempt(task, approach, ranks, task.options.threads,
                   [=](std::int64_t work) { return work < most_work; });
  };
  if (plan.approaches.size() == 1) return run(plan.approaches[0], INT64_MAX);
  Attempt outcome = run(plan.approaches[0], plan.trial_work);
  if (outcome.is_conclusive()) return outcome;
  if (outcome.solution.status == Status::time_limit && !outcome.solution.basis.empty())
    return outcome;
  outcome = run(plan.approaches[1], INT64_MAX);
  return outcome.solution.status == Status::failed ? run(plan.approaches[0], INT64_MAX) : outcome;
}

}  // namespace

Solution simplex(const Model& model, const SimplexOptions& options, const Basis& start,
                 Communicator& ranks) {
  const ScaledModel scaled(model);
  const Task task{model, scaled, options, start};
  Plan plan = plan_for(scaled, options, !start.empty());
  if (plan.splits_columns) return take_turns(task, plan, ranks).solution;
  const auto workers = ranks.size() * ranks.allreduce_value(options.threads, Reduction::min);
  if (workers == 1) return take_turns(task, plan, ranks).solution;
  plan.approaches.resize(std::min<std::size_t>(plan.approaches.size(), workers));
  return race(task, plan.approaches, ranks).solution;
}

}  // namespace tercet::lp
