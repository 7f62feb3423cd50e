#include "qr/factor/factor.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "qr/factor/panel.hpp"
#include "qr/factor/panel_exchange.hpp"
#include "qr/factor/task_graph.hpp"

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
/// out, so that an update is two plain products, and R's diagonal blocks wait in `factors_`.
class Execution {
 public:
  Execution(const DistributedView& resident, const Blocks& blocks, const Plan& plan,
            Backend& backend, Use use, const Monitor& monitor)
      : matrix_(resident),
        blocks_(blocks),
        backend_(backend),
        workers_(plan.workers),
        use_(use),
        monitor_(monitor),
        graph_(blocks, plan.schedule, plan.workers),
        exchange_(resident, blocks, backend),
        factors_(blocks.panels()),
        reflectors_(blocks.panels()) {
    if (exchange_.steps() > 0) poll_ = [this] { move_panels(); };
  }

  void run() {
    if (workers_ == 1) return work(backend_);
    std::exception_ptr failure;
#pragma omp parallel num_threads(workers_)
    try {
      work(backend_.worker(omp_get_thread_num()));
    } catch (...) {
      if (!failed_.exchange(true)) failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
  }

  bool stopped() const { return stopped_; }

  /// Puts R's diagonal blocks in place, and gives up the T factors.
  std::vector<Matrix> finish() {
    std::vector<Matrix> t_transposed(factors_.size());
    for (Index step = 0; step < blocks_.panels(); ++step) {
      if (!blocks_.is_mine(step)) continue;
      panel(step, backend_).swap_upper(factors_[step].r);
      t_transposed[step] = std::move(factors_[step].t_transposed);
    }
    return t_transposed;
  }

 private:
  void work(Backend& backend) {
    while (const std::optional<Task> task = next_task()) {
      if (!stopped_) task->is_panel() ? factor(task->step, backend) : update(*task, backend);
      const std::scoped_lock turn(lock_);
      graph_.finish(*task);
    }
    // Other ranks may still need this one's panels, or its part in their broadcasts.
    while (is_main_thread() && !exchange_.all_started() && !failed_) wait_for_panels();
  }

  void factor(Index step, Backend& backend) {
    const StageTimer timer("panel");
    const bool is_applied = use_ == Use::apply_q || step + 1 < blocks_.count();
    const Panel columns = panel(step, backend);
    factors_[step] = factor_panel(columns, is_applied ? Need::whole_t : Need::tau_only);
    reflectors_[step] = {columns.local, factors_[step].t_transposed};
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
    if (exchange_.steps() == 0 && !monitor_) return;
    const bool stop = stopped_ || (monitor_ && monitor_(fraction_done()));
    std::array<Index, 2> least{move_panels(), stop ? 0 : 1};
    matrix_.grid->down().allreduce(least, Reduction::min);
    stopped_ = least[1] == 0;
    const std::scoped_lock turn(lock_);
    for (Index step = graph_.available(); step < least[0] && !blocks_.is_mine(step); ++step) {
      reflectors_[step] = exchange_.received(step);
      graph_.arrive(step);
    }
  }

  /// Starts every broadcast that can start. Returns how many leading panels are here.
  Index move_panels() {
    if (!is_main_thread()) return 0;
    exchange_.poll();
    for (std::optional<Index> step; (step = exchange_.next()) && can_broadcast(*step);) {
      blocks_.is_mine(*step) ? exchange_.start_sending(reflectors_[*step])
                             : exchange_.start_receiving();
    }
    return exchange_.poll();
  }

  bool can_broadcast(Index step) {
    const std::scoped_lock turn(lock_);
    if (blocks_.is_mine(step) && step >= graph_.available()) return false;
    const Index earlier = PanelExchange::predecessor(step);
    return earlier < 0 || blocks_.is_mine(earlier) || graph_.is_retired(earlier);
  }

  void wait_for_panels() {
    move_panels();
    std::this_thread::yield();
  }

  double fraction_done() {
    const std::scoped_lock turn(lock_);
    const Index columns = graph_.available() > 0 ? blocks_.columns(graph_.available() - 1).end : 0;
    return 1 - flops(matrix_.rows.size - columns, matrix_.columns.size - columns) /
                   flops(matrix_.rows.size, matrix_.columns.size);
  }

  Panel panel(Index step, Backend& backend) const {
    return panel_at(matrix_, blocks_.columns(step), backend);
  }

  bool is_main_thread() const { return std::this_thread::get_id() == main_thread_; }

  DistributedView matrix_;
  const Blocks& blocks_;
  Backend& backend_;
  int workers_;
  Use use_;
  const Monitor& monitor_;
  std::thread::id main_thread_ = std::this_thread::get_id();
  SpinLock lock_;  // Guards the graph.
  TaskGraph graph_;
  PanelExchange exchange_;
  Poll poll_;
  std::vector<PanelFactors> factors_;
  std::vector<BlockReflector> reflectors_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void Factorisation::copy_tau(double* local_tau) const {
  for (const Matrix& t : t_transposed) {
    for (Index j = 0; j < t.rows(); ++j) *local_tau++ = t(j, j);
  }
}

Factorisation factor(const DistributedView& matrix, const Plan& plan, Backend& backend, Use use,
                     const Monitor& monitor) {
  Factorisation result{matrix, Blocks(matrix.rows.size, matrix.columns, plan.block_size), {}};
  if (matrix.diagonal() == 0) return result;
  const std::unique_ptr<Resident> resident = backend.attach(matrix.local);
  Execution execution({resident->view(), matrix.rows, matrix.columns, matrix.grid}, result.blocks,
                      plan, backend, use, monitor);
  execution.run();
  if (monitor && matrix.grid->all().any(execution.stopped())) {
    throw AgreedError(Stopped("stopped before the factorisation was complete"));
  }
  result.t_transposed = execution.finish();
  resident->copy_back();
  return result;
}

}  // namespace tercet::qr
