#pragma once

#include <optional>
#include <span>
#include <vector>

#include "parallel/work_stealing.hpp"
#include "search/database/database.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// Which rank searches which chunk with which of a batch's segments. The batch is cut into slices,
/// and the (chunk, slice) pairs are lined up chunk by chunk. Each rank starts with an equal run of
/// that line, so with its own chunks, and then helps others.
class Schedule {
 public:
  struct Assignment {
    std::size_t chunk;
    std::span<const Segment> segments;
    std::optional<std::size_t> next_chunk;  // this rank's likely next, if it is another
    double share;                           // of the batch's whole work
  };

  /// Collective. All ranks must end with sharing().finish().
  Schedule(std::span<const Segment> segments, std::span<const format::ChunkRecord> chunks,
           Communicator& ranks);

  std::optional<Assignment> next();
  WorkStealing& sharing() { return sharing_; }

 private:
  ItemRange initial_items(const Communicator& ranks) const;
  std::int64_t slices() const { return std::ssize(slice_starts_) - 1; }

  std::span<const Segment> segments_;
  std::span<const format::ChunkRecord> chunks_;
  std::vector<std::size_t> slice_starts_;
  std::vector<double> share_before_;  // of the work, for each chunk
  WorkStealing sharing_;
};

}  // namespace tercet::search
