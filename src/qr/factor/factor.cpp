#include "qr/factor/factor.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>

#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "qr/factor/panel.hpp"
#include "qr/factor/panel_exchange.hpp"
#include "qr/factor/task_graph.hpp"
#include "qr/matrix/for_columns.hpp"

namespace tercet::qr {
namespace {

/// Tasks last tens of microseconds, about as long as it takes to wake a thread from a mutex.
class SpinLock {
 public:
  void lock() {
    while (held_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

/// Runs one rank's task graph. Until the end, each panel holds V with its ones and zeros written
/// out, so that an update is two plain products, and R's diagonal blocks wait in `r_blocks_`.
class Execution {
 public:
  Execution(Factorisation& qr, const Plan& plan, Backend& backend, Use use, const Monitor& monitor,
            const Pause& pause)
      : qr_(qr),
        matrix_(qr.matrix),
        blocks_(qr.blocks),
        plan_(plan),
        backend_(backend),
        use_(use),
        monitor_(monitor),
        pause_(pause),
        graph_(blocks_, plan, qr.steps),
        exchange_(matrix_, blocks_, qr.steps, backend),
        r_blocks_(blocks_.panels()),
        reflectors_(blocks_.panels()) {
    if (!exchange_.all_started()) poll_ = [this] { move_panels(); };
  }

  void run() {
    if (plan_.workers == 1) return work(backend_);
    std::exception_ptr failure;
#pragma omp parallel num_threads(plan_.workers)
    try {
      work(backend_.worker(omp_get_thread_num()));
    } catch (...) {
      if (!failed_.exchange(true)) failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
  }

  bool stopped() const { return stopped_; }

  /// Collective. Puts R's diagonal blocks in place.
  void finish() {
    const Index first = std::exchange(qr_.steps, graph_.end());
    if (pause_) qr_.steps = matrix_.grid->all().allreduce_value(qr_.steps, Reduction::min);
    for_parts(plan_.workers, plan_.workers, [&](Index worker) {
      for (Index step = first + worker; step < qr_.steps; step += plan_.workers) {
        if (!blocks_.is_mine(step)) continue;
        swap_upper(qr_.panel(step), r_blocks_[step], backend_.worker(static_cast<int>(worker)));
      }
    });
  }

 private:
  void work(Backend& backend) {
    while (const std::optional<Task> task = next_task()) {
      if (!stopped_) task->is_panel() ? factor(task->step, backend) : update(*task, backend);
      const std::scoped_lock turn(lock_);
      if (task->is_panel() && pausing_) graph_.end_at(task->step + exchange_.notice());
      graph_.finish(*task);
    }
    // Other ranks may still need this one's panels, or its part in their broadcasts.
    while (is_main_thread() && !exchange_.all_started() && !failed_) wait_for_panels();
  }

  void factor(Index step, Backend& backend) {
    const StageTimer timer("panel");
    const bool is_applied = use_ == Use::apply_q || step + 1 < blocks_.count();
    const DistributedView columns = qr_.panel(step);
    with_panel(columns, backend, [&](Panel panel) {
      panel.widest_gram = plan_.widest_gram;
      PanelFactors factors = factor_panel(panel, is_applied ? Need::whole_t : Need::tau_only);
      r_blocks_[step] = std::move(factors.r);
      qr_.t_transposed[step] = std::move(factors.t_transposed);
    });
    reflectors_[step] = {columns.local, qr_.t_transposed[step]};
  }

  void update(const Task& task, Backend& backend) {
    const StageTimer timer("update");
    const Range rows{blocks_.columns(task.step).begin, matrix_.rows.size};
    const Range columns{blocks_.columns(task.first).begin, blocks_.columns(task.last).end};
    backend.reflect(reflectors_[task.step], Apply::q_transposed, matrix_.block(rows, columns).local,
                    matrix_.grid->down(), poll_);
  }

  /// Waits for a task; nothing once all have finished.
  std::optional<Task> next_task() {
    std::optional<StageTimer> idle;
    while (!failed_) {
      if (is_main_thread()) keep_in_step();
      {
        const std::scoped_lock turn(lock_);
        if (const std::optional<Task> task = graph_.take()) return task;
        if (graph_.done()) break;
      }
      if (!idle) idle.emplace("idle");
      std::this_thread::yield();
    }
    return std::nullopt;
  }

  /// The ranks of a grid column sum within each task, so they must pick the same one: they admit
  /// only the panels that all of them have, and stop together. A stopped run skips its tasks.
  void keep_in_step() {
    if (!poll_ && !monitor_ && !pause_) return;
    const bool stop = stopped_ || (monitor_ && monitor_(fraction_done()));
    const bool pause = pausing_ || (pause_ && pause_());
    std::array<Index, 3> least{move_panels(), stop ? 0 : 1, pause ? 0 : 1};
    matrix_.grid->down().allreduce(least, Reduction::min);
    stopped_ = least[1] == 0;
    pausing_ = least[2] == 0;
    for (; admitted_ < least[0]; ++admitted_) {
      if (blocks_.is_mine(admitted_)) continue;
      reflectors_[admitted_] = exchange_.received(admitted_);
      const std::scoped_lock turn(lock_);
      graph_.end_at(exchange_.end());
      graph_.arrive(admitted_);
    }
  }

  /// Starts every broadcast that can start. Returns how many leading panels are here.
  Index move_panels() {
    if (!is_main_thread()) return 0;
    exchange_.poll();
    for (std::optional<Index> step; (step = exchange_.next()) && can_broadcast(*step);) {
      blocks_.is_mine(*step) ? exchange_.start_sending(reflectors_[*step], graph_end())
                             : exchange_.start_receiving();
    }
    return exchange_.poll();
  }

  bool can_broadcast(Index step) {
    const std::scoped_lock turn(lock_);
    if (blocks_.is_mine(step) && step >= graph_.available()) return false;
    const Index earlier = PanelExchange::predecessor(step);
    return earlier < qr_.steps || blocks_.is_mine(earlier) || graph_.is_retired(earlier);
  }

  Index graph_end() {
    const std::scoped_lock turn(lock_);
    return graph_.end();
  }

  void wait_for_panels() {
    move_panels();
    std::this_thread::yield();
  }

  double fraction_done() {
    const std::scoped_lock turn(lock_);
    const Index columns = blocks_.columns_before(graph_.available());
    return 1 - flops(matrix_.rows.size - columns, matrix_.columns.size - columns) /
                   flops(matrix_.rows.size, matrix_.columns.size);
  }

  bool is_main_thread() const { return std::this_thread::get_id() == main_thread_; }

  Factorisation& qr_;
  const DistributedView& matrix_;
  const Blocks& blocks_;
  const Plan& plan_;
  Backend& backend_;
  Use use_;
  const Monitor& monitor_;
  const Pause& pause_;
  std::thread::id main_thread_ = std::this_thread::get_id();
  SpinLock lock_;  // Guards the graph.
  TaskGraph graph_;
  PanelExchange exchange_;
  Poll poll_;
  Index admitted_ = qr_.steps;
  std::vector<Matrix> r_blocks_;
  std::vector<BlockReflector> reflectors_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> pausing_ = false;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void Factorisation::copy_tau(double* local_tau) const {
  for (const Matrix& t : t_transposed) {
    for (Index j = 0; j < t.rows(); ++j) *local_tau++ = t(j, j);
  }
}

void continue_factoring(Factorisation& qr, const Plan& plan, Backend& backend, Use use,
                        const Monitor& monitor, const Pause& pause) {
  const std::unique_ptr<Resident> resident = backend.attach(qr.matrix.local, plan.block_size);
  Execution execution(qr, plan, backend, use, monitor, pause);
  execution.run();
  if (monitor && qr.matrix.grid->all().any(execution.stopped())) {
    throw AgreedError(Stopped("stopped before the factorisation was complete"));
  }
  execution.finish();
  resident->copy_back();
}

Factorisation factor(const DistributedView& matrix, const Plan& plan, Backend& backend, Use use,
                     const Monitor& monitor) {
  Factorisation qr(matrix, Blocks(matrix.rows.size, matrix.columns, plan.block_size));
  if (!qr.is_complete()) continue_factoring(qr, plan, backend, use, monitor, {});
  return qr;
}

}  // namespace tercet::qr
