#pragma once

#include <future>

#include "search/input/sequence_reader.hpp"
#include "search/memory_plan.hpp"

namespace tercet::search {

/// The queries in batches that fit the memory plan; the next is read while this one is searched.
class QueryStream {
 public:
  struct Batch {
    SequenceSet queries;   // none at the end
    double fraction_read;  // of all input, with this batch; negative if unknown
  };

  /// Leaves out the first `skipped` queries.
  QueryStream(const SearchOptions& options, const MemoryPlan& plan, std::int64_t skipped);

  Batch next();

 private:
  Batch read_batch();
  void read_ahead();

  MemoryPlan plan_;
  SequenceReader reader_;
  std::uint64_t batch_bytes_;
  SequenceSet held_back_;  // the query that did not fit the last batch
  std::future<Batch> ahead_;
};

}  // namespace tercet::search
