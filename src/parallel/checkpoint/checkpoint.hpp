#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/stopwatch.hpp"
#include "parallel/checkpoint/folder.hpp"
#include "parallel/checkpoint/identity.hpp"
#include "parallel/checkpoint/journal.hpp"
#include "parallel/checkpoint/manifest.hpp"
#include "parallel/checkpoint/options.hpp"
#include "parallel/communicator.hpp"

namespace tercet {

/// Saves this rank's block with a key that no other block of the save has.
using PutBlock = std::function<void(std::int64_t key, std::span<const std::byte> bytes)>;

/// A run's restart files. A save holds up to three things:
///  - a small state, which the first rank gives and all ranks get back;
///  - blocks, which any rank writes and, on any number of ranks, any rank reads back by key;
///  - journals: outputs that only grow, kept by the first rank.
/// Beside the saves there are slots, for workers that do not wait for one another: each is a file
/// that is replaced on its own, and counts once there has been a save.
/// Whenever a rank dies, the folder holds the last complete save. With no folder in the options,
/// nothing is ever due and the other calls do nothing, so engines need no second path.
class Checkpoint {
 public:
  /// Collective. Loads what the folder holds, and refuses it unless it has this identity.
  Checkpoint(const CheckpointOptions& options, const Identity& identity, Communicator& ranks);

  bool is_on() const { return folder_.has_value(); }
  /// Whether the run began with a save to resume from.
  bool resumes() const { return resumes_; }

  // What the last save holds. None of these communicates, so call them within agreed().

  std::span<const std::byte> state() const { return manifest_.state; }
  /// Verifies the block's checksum.
  Bytes read_block(std::int64_t key) const;
  /// First rank only. Hands `take` all that journal `number` holds, in pieces.
  void replay(int number, const std::function<void(std::string_view)>& take);
  /// First rank only. The text becomes part of the next save.
  void append(int number, std::string_view text);

  /// Empty if the slot was never written.
  Bytes read_slot(int number) const;
  /// From any thread of any rank, without communicating. Only if is_on().
  void replace_slot(int number, std::span<const std::byte> bytes) const;

  /// Where saves are large, give their size over all ranks, so that the first is not made too soon.
  void expect_bytes(std::uint64_t bytes);
  /// Seconds from the end of one save to the next.
  double interval() const { return interval_after(save_seconds_); }
  double interval_after(double save_seconds) const;
  /// By this rank's clock: for engines that fold it into a reduction of their own.
  bool is_due_here() const { return is_on() && since_save_.seconds() >= interval(); }
  /// Collective.
  bool is_due() { return is_on() && ranks_.any(is_due_here()); }

  /// Collective. `write_blocks` must not communicate. If the save fails, the one before it stands.
  void save(std::span<const std::byte> state,
            const std::function<void(const PutBlock&)>& write_blocks = {});
  /// Collective. Deletes the checkpoint; call it once the run's outputs are committed.
  void finish();

 private:
  void adopt(std::span<const std::byte> manifest);
  Journal& journal(int number);
  std::vector<BlockRecord> write_own_blocks(
      std::uint64_t stamp, const std::function<void(const PutBlock&)>& write_blocks) const;
  void complete(Manifest& next, const Stopwatch& saving);

  Communicator& ranks_;
  std::optional<double> fixed_interval_;
  std::optional<CheckpointFolder> folder_;
  Manifest manifest_;
  std::vector<Journal> journals_;
  bool resumes_ = false;
  double save_seconds_ = 0;
  Stopwatch since_save_;
};

}  // namespace tercet
