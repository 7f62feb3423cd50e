#pragma once

#include <optional>
#include <vector>

#include "qr/factor/blocks.hpp"
#include "qr/factor/plan.hpp"

namespace tercet::qr {

/// Factoring panel `step`, or applying its reflectors to some of this rank's later blocks.
struct Task {
  Index step = 0;
  Index first = 0;  ///< The first block. The task covers this rank's blocks from it to `last`.
  Index last = 0;

  bool is_panel() const { return first == step; }
  bool operator==(const Task&) const = default;
};

/// The remaining critical path of each task, in floating-point operations.
class CriticalPaths {
 public:
  /// No update should fall more than `window` panels behind: the graph is taken to have an edge
  /// from each update to the panel that many steps on.
  CriticalPaths(const Blocks& blocks, Index window);
  double of(const Task& task) const;

 private:
  double from_panel(Index panel) const;
  double updates_from(Index step) const;

  Index window_;
  std::vector<double> panels_;   // The cost of all panels from each on.
  std::vector<double> updates_;  // The cost of updating one block by all panels from each on.
};

/// One rank's tasks and the order in which they may and should run. It knows nothing of threads or
/// matrices, and callers take turns.
class TaskGraph {
 public:
  /// The panels before `first` have been factored and applied.
  TaskGraph(const Blocks& blocks, const Plan& plan, Index first = 0);

  /// The first of the ready tasks in the schedule's order.
  std::optional<Task> take();
  void finish(const Task& task);
  /// Another rank's panel has come. Panels come in order.
  void arrive(Index step);
  /// Leaves out panel `step` and all later ones. The one before it must not be here yet.
  void end_at(Index step) { end_ = std::min(end_, step); }

  Index end() const { return end_; }
  bool done() const { return unfinished_blocks_ == 0; }
  /// How many leading panels are here, whether factored or received.
  Index available() const { return available_; }
  /// Whether every update by this panel has finished.
  bool is_retired(Index step) const;

 private:
  bool runs_after(const Task& a, const Task& b) const;
  Index position(Index block) const;
  Index group_size(Index step) const;
  void push(const Task& task);
  void push_updates(Index step, Range positions);
  void advance(Index step, Range positions);

  const Blocks* blocks_;
  Schedule schedule_;
  int workers_;
  Index widest_update_;
  CriticalPaths paths_;
  Index switch_panel_;
  std::vector<Index> mine_;     // This rank's blocks; a position is an index into it.
  std::vector<Index> updates_;  // For each step, the blocks that it has still to update.
  std::vector<Task> ready_;     // A heap.
  std::vector<Range> waiting_;  // Positions that lack only the next panel to become available.
  Index available_;
  Index end_;
  Index unfinished_blocks_ = 0;
};

}  // namespace tercet::qr
