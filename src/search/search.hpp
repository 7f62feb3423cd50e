#pragma once

#include <functional>
#include <memory>

#include "parallel/communicator.hpp"
#include "search/backend.hpp"
#include "search/memory_plan.hpp"
#include "search/options.hpp"

namespace tercet::search {

/// Totals over all ranks. Those of queries include a resumed run's predecessors; work is its own.
struct SearchSummary {
  std::int64_t database_residues = 0;
  std::int64_t database_sequences = 0;
  std::int64_t chunks = 0;
  std::int64_t queries = 0;
  std::int64_t query_letters = 0;
  std::int64_t segments = 0;
  std::int64_t queries_with_hits = 0;
  std::int64_t rows = 0;
  std::int64_t batches = 0;
  std::int64_t passes = 0;  // calls of the back end
  WorkCounts work;
  bool resumed = false;
  /// The deadline passed: the figures count finished queries, whose rows are in OUTPUT.partial.
  bool stopped = false;
};

using BackendFactory = std::function<std::unique_ptr<Backend>(const SearchOptions&, const Scoring&,
                                                              const MemoryPlan&)>;

/// Collective. The first rank reads the queries. Failures are agreed.
SearchSummary search(const SearchOptions& options, const BackendFactory& make_backend,
                     Communicator& ranks);

}  // namespace tercet::search
