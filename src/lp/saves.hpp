#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>

#include "core/stopwatch.hpp"
#include "parallel/agreement.hpp"

namespace tercet {
class Checkpoint;
}

namespace tercet::lp {

/// A solve's checkpoint. Racing approaches never wait for one another, so each has a slot that it
/// replaces on its own. A slot names the stage of the solve that it belongs to.
class Saves {
 public:
  static constexpr int format = 1;
  static constexpr int slots = 4;

  /// Collective. Every rank gets what all slots hold.
  Saves(Checkpoint& checkpoint, Communicator& ranks);

  /// The furthest that earlier runs came; 0 if there were none.
  [[nodiscard]] int last_stage() const;
  /// Collective. Fails on all ranks if a save has failed on any.
  void agree_on_failure(Communicator& ranks) const;

 private:
  friend struct SaveStage;
  friend class Saver;

  struct Slot {
    int stage = 0;
    Bytes content;
  };

  const Checkpoint& checkpoint_;
  std::array<Slot, slots> slots_;
  std::mutex mutex_;
  PendingError failure_;
  std::atomic<bool> has_failed_ = false;
};

/// The saves of one stage. By default there are none, and none is made.
struct SaveStage {
  /// What an earlier run left in the slot at this stage, or nothing.
  [[nodiscard]] std::span<const std::byte> saved(int slot) const;
  [[nodiscard]] bool are_on() const;
  /// On this rank.
  [[nodiscard]] bool have_failed() const { return saves != nullptr && saves->has_failed_; }

  Saves* saves = nullptr;
  int stage = 0;
};

/// Writes one slot, from one thread, and never communicates.
class Saver {
 public:
  Saver(SaveStage stage, int slot) : stage_(stage), slot_(slot) {}

  /// `stops` says that the run is about to stop.
  [[nodiscard]] bool is_due(bool stops) const;
  /// A failure is held for Saves::agree_on_failure().
  void keep(const Bytes& content);

 private:
  SaveStage stage_;
  int slot_;
  Stopwatch since_save_;
  double save_seconds_ = 0;
};

}  // namespace tercet::lp
