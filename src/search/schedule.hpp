#pragma once

#include <optional>
#include <span>
#include <vector>

#include "parallel/work_stealing.hpp"
#include "search/database/database.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// A run of segments against one chunk; `end` is one past the last.
struct Pass {
  std::int64_t chunk;
  std::int64_t first;
  std::int64_t end;
};

/// Which rank searches which chunk with which of a batch's segments. The passes are lined up and
/// cut into small items of about equal work. Each rank starts with an equal run of that line, so
/// with its own chunks, and then helps others.
class Schedule {
 public:
  struct Assignment {
    Pass pass;                              // it may be empty
    std::optional<std::size_t> next_chunk;  // this rank's likely next, if it is another
    std::int64_t items;
  };

  /// Collective. All ranks must end with sharing().finish().
  Schedule(std::span<const Segment> segments, std::vector<Pass> passes,
           std::span<const format::ChunkRecord> chunks, Communicator& ranks);

  std::optional<Assignment> next(std::int64_t most_items);
  std::int64_t items() const { return items_before_.back(); }
  WorkStealing& sharing() { return sharing_; }

 private:
  std::int64_t first_segment_of(std::size_t pass, std::int64_t item) const;

  std::span<const Segment> segments_;
  std::vector<Pass> passes_;
  std::vector<std::int64_t> items_before_;  // for each pass
  std::int64_t least_items_;
  WorkStealing sharing_;
};

}  // namespace tercet::search
