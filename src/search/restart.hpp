#pragma once

#include <vector>

#include "parallel/checkpoint/checkpoint.hpp"
#include "search/results/best_hits.hpp"
#include "search/schedule.hpp"

namespace tercet::search {

/// The queries whose output is written, over all ranks and earlier runs.
struct Written {
  std::int64_t queries = 0;
  std::int64_t letters = 0;
  std::int64_t segments = 0;
  std::int64_t queries_with_hits = 0;
  std::int64_t rows = 0;
};

/// A search's progress, and its checkpoint: the output so far, and for the queries after it the
/// passes that are done and their hits. Queries and segments are numbered through the whole input,
/// so a resumed run may cut other batches. Without a checkpoint folder nothing is saved or due.
class Restart {
 public:
  /// Collective.
  Restart(const SearchOptions& options, const Database& database, Communicator& ranks);

  Checkpoint& checkpoint() { return checkpoint_; }
  const Written& written() const { return written_; }
  void add_written(const Written& batch);

  // These concern the batch that follows the written queries, and count segments from its start.

  std::vector<Pass> passes_left(std::int64_t chunks, std::int64_t segments) const;
  /// Adds the saved hits of this rank's share of the queries.
  void load_hits(BestHits& best) const;
  /// The size of an assignment that will end by the next save, and lose little if interrupted.
  std::int64_t items_allowed() const;
  void add_done(const Schedule::Assignment& assignment, double seconds);

  bool is_due_here() const { return checkpoint_.is_due_here(); }
  /// Collective. Saves within a batch.
  void save(BestHits& best);
  /// Collective. A save between batches has no hits to store, so it is made sooner than it is due.
  void save_between_batches();

 private:
  void save(const BestHits* best);
  void share_done();

  Communicator& ranks_;
  Checkpoint checkpoint_;
  Written written_;
  std::vector<Pass> done_;         // by all ranks up to the last save; in order, and not touching
  std::vector<Pass> done_here_;    // since then
  std::vector<QuerySpan> blocks_;  // of hits in the last save, each under its first query's number
  Stopwatch since_start_;
  Stopwatch since_save_;
  double items_a_second_ = 0;
  std::int64_t largest_assignment_ = 0;
};

}  // namespace tercet::search
