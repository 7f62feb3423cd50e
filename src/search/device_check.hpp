#pragma once

#include <vector>

#include "search/backend.hpp"

namespace tercet::search {

/// Every alignment that a back end finds, flattened into numbers and sorted, and the work counts
/// that do not depend on how it goes about it.
using Findings = std::vector<std::vector<std::int64_t>>;

Findings findings_of(Backend& backend, const QueryBatch& batch, const Chunk& chunk);

/// A few queries that are sure to have hits with gaps: damaged copies of the chunk's own sequences.
QueryBatch sample_of(const Chunk& chunk, Mode mode, const Scoring& scoring);

}  // namespace tercet::search
