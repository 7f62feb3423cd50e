#include "lp/simplex/attempt.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "lp/simplex/answer.hpp"
#include "lp/simplex/optimise.hpp"
#include "lp/simplex/revised_backend.hpp"
#include "lp/simplex/sifting.hpp"
#include "lp/start/crash.hpp"
#include "lp/start/guided.hpp"

namespace tercet::lp {
namespace {

/// Scaling may hide this many times a tolerance.
constexpr double scaling_allowance = 4;
constexpr double finest_tolerance = 1e-11;

/// Tightens the tolerances below any violation that is too large in the model's own units.
bool tighten_for_model(const Task& task, Pivoting& pivoting) {
  const State& state = pivoting.state;
  const ScaledModel& scaled = task.scaled;
  Tolerances wanted = pivoting.tolerances;
  const auto limit = [](double& tolerance, double found, double allowed) {
    allowed = std::max(allowed, finest_tolerance);
    if (found > scaling_allowance * allowed) tolerance = std::min(tolerance, allowed);
  };
  for (Index i = 0; i < state.rows(); ++i) {
    limit(wanted.primal, state.row[i].violation(),
          task.options.primal_tolerance / scaled.unit[state.basic[i]]);
  }
  for (Index position = 0; position < state.positions(); ++position) {
    limit(wanted.dual, state.attraction(position),
          task.options.dual_tolerance * scaled.unit[state.nonbasic[position]] / scaled.cost_unit);
  }
  const Tolerances old = std::exchange(pivoting.tolerances, wanted);
  return wanted.primal < old.primal || wanted.dual < old.dual;
}

Status run_approach(const Task& task, Approach::Kind kind, Pivoting& pivoting) {
  if (kind == Approach::Kind::guided) return optimise_guided(task.scaled, pivoting);
  const Algorithm algorithm = kind == Approach::Kind::primal ? Algorithm::primal : Algorithm::dual;
  if (task.start.empty()) {
    crash(task.scaled, algorithm, pivoting);
  } else {
    pivoting.state.set_basis(task.start);
  }
  return kind == Approach::Kind::warm ? resume(pivoting) : optimise(pivoting, algorithm);
}

}  // namespace

Attempt attempt(const Task& task, const Approach& approach, Communicator& ranks, int threads,
                const Pivoting::Referee& referee) {
  const StageTimer timer("simplex");
  const ScaledModel& scaled = task.scaled;
  std::optional<Progress> progress;
  if (omp_get_thread_num() == 0) progress.emplace(approach.name());

  State state(scaled.variables, scaled.rows());
  RevisedBackend backend(scaled.matrix, threads, ranks.rank(), ranks.size());
  Pivoting pivoting(state, backend, ranks, [&](std::int64_t work) {
    if (progress && progress->due()) {
      progress->update(-1, fmt::format("{} iterations", pivoting.iterations));
    }
    return referee(work) && !task.options.deadline.passed();
  });
  pivoting.tolerances = {task.options.primal_tolerance, task.options.dual_tolerance};
  pivoting.seed(approach.seed);
  std::optional<Sifting> sifting;
  if (approach.sifts) {
    pivoting.shortlist = &sifting.emplace(scaled.matrix, state, backend, ranks, threads);
  }

  Status status = run_approach(task, approach.kind, pivoting);
  for (int round = 0; round < 3; ++round) {
    const Tolerances attained = pivoting.tolerances;
    if (status != Status::optimal || !tighten_for_model(task, pivoting)) break;
    status = clean_up(pivoting, status);
    if (status == Status::optimal) continue;
    pivoting.tolerances = attained;
    status = clean_up(pivoting, Status::failed);
    break;
  }
  Attempt outcome;
  outcome.solution.status = status;
  outcome.work = pivoting.work();
  if (status != Status::time_limit || ranks.any(task.options.deadline.passed())) {
    outcome.solution = answer(task.model, scaled, pivoting, backend, status);
  }
  outcome.solution.statistics.method = approach.name();
  return outcome;
}

}  // namespace tercet::lp
