#pragma once

#include <functional>
#include <span>

#include "search/alignment.hpp"
#include "search/database/chunk.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// Takes a back end's alignments, from any thread and in any order.
class AlignmentSink {
 public:
  virtual ~AlignmentSink() = default;

  /// Lower scores can no longer be reported for this segment, and need no traceback.
  virtual int least_score(const Segment& segment) const = 0;
  virtual void add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
                   const Alignment& alignment) = 0;
};

/// Some of a batch's segments against one chunk.
struct Work {
  const QueryBatch& batch;
  std::span<const Segment> segments;
  const Chunk& chunk;
  AlignmentSink& sink;
  /// To be called on the caller's thread every few milliseconds with the share of the work that is
  /// done. It throws to end the work.
  std::function<void(double)> poll;
};

/// What a back end has done, for the run report.
struct WorkCounts {
  std::int64_t seeds = 0;
  std::int64_t entries_scanned = 0;
  std::int64_t seed_hits = 0;
  std::int64_t diagonals_extended = 0;
  std::int64_t bands_aligned = 0;
  std::int64_t cells = 0;
  std::int64_t positions_searched = 0;  // of the batch, once for each chunk; the caller counts them
  std::int64_t positions_on_gpus = 0;

  /// Calls visit(name, count) for each.
  template <class Visit>
  void for_each(Visit visit) {
    visit("seeds", seeds);
    visit("entries_scanned", entries_scanned);
    visit("seed_hits", seed_hits);
    visit("diagonals_extended", diagonals_extended);
    visit("bands_aligned", bands_aligned);
    visit("cells", cells);
    visit("positions_searched", positions_searched);
    visit("positions_on_gpus", positions_on_gpus);
  }

  WorkCounts& operator+=(const WorkCounts& other) {
    seeds += other.seeds;
    entries_scanned += other.entries_scanned;
    seed_hits += other.seed_hits;
    diagonals_extended += other.diagonals_extended;
    bands_aligned += other.bands_aligned;
    cells += other.cells;
    positions_searched += other.positions_searched;
    positions_on_gpus += other.positions_on_gpus;
    return *this;
  }
};

/// The pipeline from seed lookup to traceback, in integers. A segment's alignments depend on that
/// segment, the chunk and the options alone. Calls for one chunk come together, and the batch's
/// and the chunk's arrays are flat, so a device can keep both resident.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Does ahead of search() what a new chunk calls for, so that a search can be timed alone.
  virtual void prepare(const Chunk& /*chunk*/) {}
  virtual WorkCounts search(const Work& work) = 0;
  /// If so, the host works on the batches before and after this one while it is searched.
  virtual bool uses_devices() const { return false; }
};

}  // namespace tercet::search
