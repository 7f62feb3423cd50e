#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/factor/dense_core.hpp"
#include "lp/factor/slot_vector.hpp"
#include "lp/model.hpp"

namespace tercet::lp {

/// One step of a triangular solve: x[target] -= value * x[source].
struct Step {
  Index source;
  Index target;
  double value;
};

/// Sizes a vector whose contents are about to be overwritten. Unlike resize(), it neither doubles
/// the storage nor holds the old beside the new.
inline void resize_discarding(std::vector<Step>& steps, std::size_t size) {
  if (size > steps.capacity()) {
    steps = std::vector<Step>();
    steps.reserve(size + size / 8);
  }
  steps.resize(size);
}

/// Steps grouped by source.
struct StepLists {
  void assign(Index slots, std::span<const Step> unordered, bool reversed);
  void silence(Index source);

  std::vector<Index> start;
  std::vector<Step> steps;
  SlotSet occupied;  ///< Sources that have steps.
};

/// The rows that updates appended. Each slot also chains the entries in its column, so that a very
/// sparse forward solve does not read every row.
struct Border {
  struct Link {
    Index row;   ///< As a slot.
    Index next;  ///< The previous entry of the same column, or -1.
  };
  struct Chain {
    Index head = -1;
    Index length = 0;
  };

  [[nodiscard]] Index rows() const { return static_cast<Index>(start.size()) - 1; }

  std::vector<Index> start;
  std::vector<Index> slot;
  std::vector<double> value;
  std::vector<Link> link;
  std::vector<Chain> chain;
  SlotSet chained;   ///< Slots whose chain is not empty.
  SlotSet occupied;  ///< Appended rows that are in use and not empty.
};

/// Counted work, in processor cycles by a fixed model, so that it repeats exactly.
struct SolveWork {
  std::int64_t total = 0;
  std::int64_t in_updates = 0;  ///< The part that a fresh factorisation would save.
};

/// A unit lower triangular matrix T: sparse, but for a dense last block, and growing by a row
/// with each update. Both L and the transpose of U have this form.
struct Triangle {
  /// Starts again from a factorisation's steps (source < target). The caller fills `core`.
  void assign(Index slots, Index capacity, std::span<const Step> steps);

  /// Frees the appended rows' entries; assign() must follow before any other use.
  void release_border();

  /// Appends the row `scale * entries` as the next slot.
  void append(SparseView entries, double scale);

  /// Cuts a slot off: whatever a solve leaves in it reaches no other slot.
  void retire(Index slot);

  [[nodiscard]] Index slots() const { return size + border.rows(); }

  Index size = 0;  ///< Slots at the factorisation.
  Index low = 0;   ///< Steps touch only slots [low, high).
  Index high = 0;
  StepLists by_column;
  StepLists by_row;
  DenseTriangle core;
  Border border;
};

/// x = T^-1 x
void solve_forward(const Triangle& triangle, SlotVector<double>& x, SolveWork& work);
void solve_forward(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work);

/// x = T^-T x
void solve_backward(const Triangle& triangle, SlotVector<double>& x, SolveWork& work);
void solve_backward(const Triangle& triangle, SlotVector<ValuePair>& x, SolveWork& work);

}  // namespace tercet::lp
