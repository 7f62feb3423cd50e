#pragma once

#include <algorithm>
#include <cstdint>

#include "search/database/database.hpp"
#include "search/options.hpp"

namespace tercet::search {

/// How a rank divides its memory between chunks, seed lists and queries.
class MemoryPlan {
 public:
  /// Positions in a batch have 32 bits.
  static constexpr std::size_t most_batch_letters = 1 << 29;
  static constexpr std::size_t most_batch_queries = 1 << 22;

  /// Throws if `options.memory_bytes` is too little for the largest chunk.
  MemoryPlan(const SearchOptions& options, const Database& database, int ranks);

  /// Whether a chunk's index may stay mapped; otherwise each part is released after its scan.
  bool keeps_index() const { return keeps_index_; }
  /// Whether there is room to load the next chunk beside this one.
  bool loads_ahead() const { return loads_ahead_; }
  /// For the back end's seeds and seed hits.
  std::uint64_t list_bytes() const { return list_bytes_; }

  /// An upper estimate of what a query takes, with its rows.
  std::uint64_t query_bytes(std::size_t letters, std::size_t title_size) const;
  std::uint64_t batch_bytes() const { return batch_bytes_; }
  /// Where a pass over the database is cheap, batches start small so that the search need not wait
  /// for much input, and grow.
  std::uint64_t first_batch_bytes() const { return first_batch_bytes_; }
  std::uint64_t batch_bytes_after(std::uint64_t last) const {
    return std::min(4 * last, largest_useful_batch_);
  }
  /// The plan for a search that holds the last batch's rows and the next one's residues too.
  MemoryPlan with_batches_halved() const {
    MemoryPlan plan = *this;
    plan.first_batch_bytes_ = std::min(first_batch_bytes_, batch_bytes_ / 2);
    plan.largest_useful_batch_ = std::min(largest_useful_batch_, batch_bytes_ / 2);
    return plan;
  }

 private:
  SearchOptions options_;
  std::uint64_t rows_a_range_;
  std::uint64_t row_bytes_;
  std::uint64_t row_bytes_a_residue_;
  bool keeps_index_ = true;
  bool loads_ahead_ = true;
  std::uint64_t list_bytes_ = 0;
  std::uint64_t batch_bytes_ = 0;
  std::uint64_t first_batch_bytes_ = 0;
  std::uint64_t largest_useful_batch_ = 0;
};

}  // namespace tercet::search
