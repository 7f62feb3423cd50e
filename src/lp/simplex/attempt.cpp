#include "lp/simplex/attempt.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "lp/simplex/answer.hpp"
#include "lp/simplex/dual.hpp"
#include "lp/simplex/optimise.hpp"
#include "lp/simplex/revised_backend.hpp"
#include "lp/simplex/sifting.hpp"
#include "lp/simplex/snapshot.hpp"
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

/// One approach's run, from its start or its snapshot to its answer.
class Course {
 public:
  Course(const Task& task, const Approach& approach, Communicator& ranks, int threads,
         const Pivoting::Referee& referee)
      : task_(task),
        approach_(approach),
        state_(task.scaled.variables, task.scaled.rows()),
        backend_(task.scaled.matrix, threads, ranks.rank(), ranks.size(), task.devices),
        pivoting_(state_, backend_, ranks,
                  [&](std::int64_t work) {
                    is_beaten_ = !referee(work);
                    return !is_beaten_ && !task.must_stop();
                  }),
        saver_(task.options.saves, approach.slot),
        saved_(Snapshot::saved_in(task.options.saves, approach.slot, task.scaled)) {
    if (omp_get_thread_num() == 0) progress_.emplace(approach.name());
    pivoting_.tolerances = {task.options.primal_tolerance, task.options.dual_tolerance};
    pivoting_.seed(approach.seed);
    pivoting_.observer = [this](bool stops) { observe(stops); };
    if (!approach.sifts) return;
    pivoting_.shortlist = &sifting_.emplace(task.scaled.matrix, state_, backend_, ranks, threads);
  }

  Attempt run() && {
    const Status status = meet_model_tolerances(optimise_from_start());
    Attempt outcome;
    outcome.solution.status = status;
    outcome.work = pivoting_.work();
    if (status != Status::time_limit || pivoting_.ranks.any(task_.must_stop())) {
      outcome.solution = answer(task_.model, task_.scaled, pivoting_, backend_, status);
    }
    Statistics& statistics = outcome.solution.statistics;
    statistics.method = approach_.name();
    statistics.device_share = backend_.device_share();
    statistics.cycles = outcome.work - estimate_work_;
    statistics.first_order_iterations = first_order_steps_;
    statistics.earlier_iterations = saved_ ? saved_->iterations : 0;
    return outcome;
  }

 private:
  Status optimise_from_start() {
    using Kind = Approach::Kind;
    if (saved_ && saved_->phase != Snapshot::Phase::estimate) return optimise_from_snapshot();
    if (approach_.kind == Kind::guided) return optimise_guided(task_.scaled, estimate(), pivoting_);
    const Algorithm algorithm =
        approach_.kind == Kind::primal ? Algorithm::primal : Algorithm::dual;
    if (task_.start.empty()) {
      crash(task_.scaled, algorithm, pivoting_);
    } else {
      state_.set_basis(task_.start);
    }
    return approach_.kind == Kind::warm ? resume(pivoting_) : optimise(pivoting_, algorithm);
  }

  Status optimise_from_snapshot() {
    saved_->restore(state_);
    if (saved_->phase == Snapshot::Phase::primal) return optimise(pivoting_, Algorithm::primal);
    if (saved_->phase == Snapshot::Phase::dual_phase_one)
      return optimise(pivoting_, Algorithm::dual);
    if (approach_.kind == Approach::Kind::guided)
      return optimise_guided(task_.scaled, {}, pivoting_);
    return clean_up(pivoting_, DualSimplex(pivoting_, DualSimplex::usual_perturbation).run());
  }

  std::vector<double> estimate() {
    first_order_.emplace(task_.scaled, pivoting_, saved_ ? &saved_->estimate : nullptr);
    std::vector<double> duals = start_from_estimate(task_.scaled, *first_order_, pivoting_);
    first_order_steps_ = first_order_->steps() - (saved_ ? saved_->estimate.steps : 0);
    first_order_.reset();
    estimate_work_ = pivoting_.work();
    return duals;
  }

  Status meet_model_tolerances(Status status) {
    for (int round = 0; round < 3; ++round) {
      const Tolerances attained = pivoting_.tolerances;
      if (status != Status::optimal || !tighten_for_model(task_, pivoting_)) break;
      status = clean_up(pivoting_, status);
      if (status == Status::optimal) continue;
      pivoting_.tolerances = attained;
      return clean_up(pivoting_, Status::failed);
    }
    return status;
  }

  void observe(bool stops) {
    if (progress_ && progress_->due()) {
      progress_->update(-1, fmt::format("{} iterations", pivoting_.iterations));
    }
    if (is_beaten_ || !pivoting_.ranks.is_root() || !saver_.is_due(stops)) return;
    Snapshot snapshot = first_order_ ? Snapshot(first_order_->progress()) : Snapshot(pivoting_);
    snapshot.is_warm = saved_ ? saved_->is_warm : !task_.start.empty();
    snapshot.work = pivoting_.work() + (saved_ ? saved_->work : 0);
    snapshot.iterations = pivoting_.iterations + (saved_ ? saved_->iterations : 0);
    saver_.keep(snapshot.packed());
  }

  const Task& task_;
  const Approach& approach_;
  State state_;
  RevisedBackend backend_;
  Pivoting pivoting_;
  Saver saver_;
  std::optional<Snapshot> saved_;
  std::optional<Sifting> sifting_;
  std::optional<FirstOrder> first_order_;  ///< While it runs.
  std::optional<Progress> progress_;
  std::int64_t first_order_steps_ = 0;
  std::int64_t estimate_work_ = 0;
  bool is_beaten_ = false;
};

}  // namespace

Attempt attempt(const Task& task, const Approach& approach, Communicator& ranks, int threads,
                const Pivoting::Referee& referee) {
  const StageTimer timer("simplex");
  return Course(task, approach, ranks, threads, referee).run();
}

}  // namespace tercet::lp
