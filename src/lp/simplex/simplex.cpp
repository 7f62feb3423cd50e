#include "lp/simplex/simplex.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "lp/simplex/attempt.hpp"
#include "lp/simplex/plan.hpp"
#include "lp/simplex/race.hpp"
#include "lp/simplex/snapshot.hpp"
#include "lp/team.hpp"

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

/// The work that earlier runs have saved, on either approach, counts towards the trial.
std::int64_t trial_left(const Task& task, const Plan& plan) {
  std::int64_t left = plan.trial_work;
  for (const int slot : {0, 1}) {
    const auto saved = Snapshot::saved_in(task.options.saves, slot, task.scaled);
    if (saved) left -= saved->work;
  }
  return left;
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
  const std::int64_t trial = trial_left(task, plan);
  Attempt outcome = trial > 0 ? run(plan.approaches[0], trial) : Attempt{};
  if (outcome.is_conclusive()) return outcome;
  if (outcome.solution.status == Status::time_limit && !outcome.solution.basis.empty())
    return outcome;
  outcome = run(plan.approaches[1], INT64_MAX);
  return outcome.solution.status == Status::failed ? run(plan.approaches[0], INT64_MAX) : outcome;
}

/// Only as many ranks as pay take part, since each makes every iteration's collectives longer.
Solution split_columns(const Task& task, const Plan& plan, Communicator& ranks) {
  const Team team(ranks, plan.most_ranks);
  Solution solution;
  if (team.is_member()) solution = take_turns(task, plan, team.ranks()).solution;
  if (team.size() < ranks.size()) broadcast_solution(solution, ranks, 0);
  return solution;
}

}  // namespace

Solution simplex(const Model& model, const SimplexOptions& options, const Basis& start,
                 Communicator& ranks) {
  const ScaledModel scaled(model);
  Task task{model, scaled, options, start};
  const std::optional<Snapshot> saved = Snapshot::saved_in(options.saves, 0, scaled);
  Plan plan = plan_for(scaled, options, saved ? saved->is_warm : !start.empty());
  if (options.parallel != Parallel::race) {
    task.devices = {options.devices_for(plan.suits_devices),
                    options.devices != nullptr && options.devices->are_demanded()};
  }
  if (plan.splits_columns || ranks.any(!task.devices.list.empty()))
    return split_columns(task, plan, ranks);
  const auto workers = ranks.size() * ranks.allreduce_value(options.threads, Reduction::min);
  if (workers == 1) return take_turns(task, plan, ranks).solution;
  plan.approaches.resize(std::min<std::size_t>(plan.approaches.size(), workers));
  return race(task, plan.approaches, ranks).solution;
}

}  // namespace tercet::lp
