#include "qr/factor/task_graph.hpp"

#include <bit>
#include <cmath>
#include <functional>
#include <tuple>

namespace tercet::qr {
namespace {

constexpr std::size_t slot(Index index) { return static_cast<std::size_t>(index); }

/// The panel at which `switch` leaves deep look-ahead: a line through the best such panels on a
/// virtual clock, for 20 to 157 panels on 4 to 16 workers.
Index fitted_switch_panel(const Blocks& blocks) { return 5 + blocks.panels() / 8; }

}  // namespace

CriticalPaths::CriticalPaths(const Blocks& blocks, Index window)
    : window_(window), panels_(slot(blocks.panels() + 1)), updates_(panels_.size()) {
  // A panel has half the operations of a block's update, and runs at under half the rate.
  constexpr double panel_over_update = 1.25;
  for (Index k = blocks.panels(); k-- > 0;) {
    const auto width = static_cast<double>(blocks.columns(k).size());
    const double update = 4 * static_cast<double>(blocks.panel_rows(k)) * width * width;
    updates_[slot(k)] = updates_[slot(k + 1)] + update;
    panels_[slot(k)] = panels_[slot(k + 1)] + panel_over_update * update;
  }
}

double CriticalPaths::updates_from(Index step) const {
  return updates_[std::min(slot(step), updates_.size() - 1)];
}

double CriticalPaths::from_panel(Index panel) const {
  return panels_[std::min(slot(panel), panels_.size() - 1)] + updates_from(panel);
}

double CriticalPaths::of(const Task& task) const {
  const double own = updates_from(task.step) - updates_from(task.step + 1);
  const double along_block = updates_from(task.step) - updates_from(task.first);
  return std::max(along_block + from_panel(task.first), own + from_panel(task.step + window_));
}

TaskGraph::TaskGraph(const Blocks& blocks, const Plan& plan, Index first)
    : blocks_(&blocks),
      schedule_(plan.schedule),
      workers_(plan.workers),
      widest_update_(plan.widest_update),
      paths_(blocks, std::max(3, plan.workers)),
      switch_panel_(fitted_switch_panel(blocks)),
      available_(first),
      end_(blocks.panels()) {
  for (Index block = 0; block < blocks.count(); ++block) {
    if (blocks.is_mine(block)) mine_.push_back(block);
  }
  for (Index step = 0; step < blocks.panels(); ++step) {
    updates_.push_back(std::ssize(mine_) - position(step + 1));
  }
  unfinished_blocks_ = std::ssize(mine_) - position(first);
  advance(first, {position(first), std::ssize(mine_)});
}

std::optional<Task> TaskGraph::take() {
  if (ready_.empty()) return std::nullopt;
  std::ranges::pop_heap(ready_, std::bind_front(&TaskGraph::runs_after, this));
  const Task task = ready_.back();
  ready_.pop_back();
  return task;
}

void TaskGraph::finish(const Task& task) {
  if (task.is_panel()) {
    --unfinished_blocks_;
    return arrive(task.step);
  }
  const Range positions{position(task.first), position(task.last) + 1};
  updates_[slot(task.step)] -= positions.size();
  advance(task.step + 1, positions);
}

void TaskGraph::arrive(Index step) {
  available_ = step + 1;
  for (const Range positions : std::exchange(waiting_, {})) push_updates(step, positions);
  if (schedule_ == Schedule::switching && available_ == switch_panel_) {
    std::ranges::make_heap(ready_, std::bind_front(&TaskGraph::runs_after, this));
  }
}

bool TaskGraph::is_retired(Index step) const { return updates_[slot(step)] == 0; }

bool TaskGraph::runs_after(const Task& a, const Task& b) const {
  const bool deep = schedule_ == Schedule::deep ||
                    (schedule_ == Schedule::switching && available_ < switch_panel_);
  const auto urgency = [&](const Task& task) -> double {
    if (schedule_ == Schedule::critical_path) return paths_.of(task);
    if (deep) return -static_cast<double>(task.first);
    return schedule_ != Schedule::fifo && task.is_panel() ? 1 : 0;
  };
  return std::tuple(-urgency(a), a.step, a.first) > std::tuple(-urgency(b), b.step, b.first);
}

/// How many of this rank's blocks come before `block`.
Index TaskGraph::position(Index block) const {
  return std::ranges::lower_bound(mine_, block) - mine_.begin();
}

/// How many blocks an update covers. Wide updates spread the cost of packing V, and narrow ones
/// keep the workers busy. Powers of two make each step's groups nest in those of the step before.
Index TaskGraph::group_size(Index step) const {
  const Index remaining = std::ssize(mine_) - position(step + 1);
  const Index balanced = workers_ == 1 ? std::ssize(mine_) * 2 : remaining / workers_;
  const Index widest = widest_update_ / blocks_->widest();
  return static_cast<Index>(std::bit_floor(slot(std::max<Index>(1, std::min(balanced, widest)))));
}

void TaskGraph::push(const Task& task) {
  ready_.push_back(task);
  std::ranges::push_heap(ready_, std::bind_front(&TaskGraph::runs_after, this));
}

void TaskGraph::push_updates(Index step, Range positions) {
  const Index group = group_size(step);
  // The next panel's block is updated alone, if anyone could use that panel sooner.
  const bool looks_ahead = workers_ > 1 || blocks_->is_shared();
  for (Index at = positions.begin, end = 0; at < positions.end; at = end) {
    const bool alone = looks_ahead && mine_[slot(at)] == step + 1 && step + 1 < blocks_->panels();
    end = alone ? at + 1 : std::min(positions.end, (at / group + 1) * group);
    push({step, mine_[slot(at)], mine_[slot(end - 1)]});
  }
}

/// The blocks at `positions` have had every update before `step`.
void TaskGraph::advance(Index step, Range positions) {
  if (step == end_) {
    unfinished_blocks_ -= positions.size();
    return;
  }
  if (!positions.empty() && mine_[slot(positions.begin)] == step) {
    push({step, step, step});
    ++positions.begin;
  }
  if (step < available_) return push_updates(step, positions);
  waiting_.push_back(positions);
}

}  // namespace tercet::qr
