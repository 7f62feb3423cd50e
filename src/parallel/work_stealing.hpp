#pragma once

#include <cstdint>
#include <vector>

#include "parallel/communicator.hpp"

namespace tercet {

/// Numbered items of work, `first` to one before `end`.
struct ItemRange {
  std::int64_t size() const { return end - first; }

  std::int64_t first = 0;
  std::int64_t end = 0;
};

/// Shares items between ranks. Each starts with a range of its own and works from its front; one
/// that runs out takes the back half of another's. Every item is taken exactly once, unless a rank
/// cancels. All ranks construct it together, and must all call finish().
class WorkStealing {
 public:
  /// Fewer than `least_given` items are not worth what it costs another rank to start on them.
  WorkStealing(ItemRange mine, Communicator& ranks, std::int64_t least_given = 1);

  /// This rank's untaken items, after stealing some if it has none; empty if none are to be had.
  ItemRange available();
  /// Takes the first `count` of available().
  void take(std::int64_t count) { mine_.first += count; }

  /// Answers other ranks. Call it every few milliseconds while working.
  void poll();
  /// Drops the untaken items of every rank.
  void cancel();
  bool cancelled() const { return cancelled_; }
  /// Returns when all ranks have called it.
  void finish();

 private:
  enum class Plea : int { share, cancel };
  struct Answer {
    ItemRange items;
    bool has_given_up;  // its own search for items has failed
  };
  Answer ask(int rank, Plea plea);
  void poll_until(Transfer& transfer);

  Communicator& ranks_;
  ItemRange mine_;
  std::int64_t least_given_;
  std::vector<int> victims_;
  bool has_given_up_ = false;
  bool cancelled_ = false;
};

}  // namespace tercet
