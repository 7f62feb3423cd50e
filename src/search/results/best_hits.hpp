#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "search/backend.hpp"
#include "search/results/formatter.hpp"

namespace tercet::search {

/// The output of consecutive queries.
struct Rows {
  enum Output : int { hits, aligned, unaligned, outputs };

  std::array<std::vector<std::string>, outputs> text;  // in pieces
  std::int64_t count = 0;
  std::int64_t queries_with_hits = 0;
};

/// Queries numbered through the whole input; `end` is one past the last.
struct QuerySpan {
  QuerySpan overlap(QuerySpan other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
  bool empty() const { return end <= first; }

  std::int64_t first;
  std::int64_t end;
};

/// A batch's best hits on this rank. Each is formatted as it arrives, while its subject is mapped
/// and in cache, so no later stage needs the database.
class BestHits final : public AlignmentSink {
 public:
  BestHits(const QueryBatch& batch, std::int64_t first_query, const SearchOptions& options,
           const Scoring& scoring, const Statistics& statistics, const Formatter& formatter);

  int least_score(const Segment& segment) const override;
  void add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
           const Alignment& alignment) override;
  /// Call it once all of these segments' alignments with a chunk have been added.
  void thin(std::span<const Segment> segments);

  QuerySpan queries() const { return {first_query_, first_query_ + std::ssize(lists_)}; }
  /// The ranks take equal runs of the queries, in rank order.
  QuerySpan share_of(int rank, int ranks) const;
  /// Collective. Moves every hit to the rank whose share its query is in.
  void merge(Communicator& ranks);
  /// Ends the lists of these queries, and gives their output.
  Rows finish(QuerySpan span);

  Bytes pack(QuerySpan span) const;
  /// Adds those of the packed hits whose query is in `span`.
  void unpack(std::span<const std::byte> packed, QuerySpan span);

 private:
  Query query_at(std::size_t index) const;
  Culling culling_of(std::size_t index) const;
  bool passes_filters(const Row& row) const;
  std::mutex& lock_of(std::size_t index) const { return locks_[index % locks_.size()]; }
  void insert(std::size_t index, const Hit& hit, std::string_view text);
  std::size_t finish_query(std::size_t index, Rows& rows, std::size_t piece);

  const QueryBatch& batch_;
  std::int64_t first_query_;
  const SearchOptions& options_;
  const Scoring& scoring_;
  const Statistics& statistics_;
  const Formatter& formatter_;
  int least_score_;
  std::vector<std::unique_ptr<HitList>> lists_;  // most are null where ranks are many
  mutable std::array<std::mutex, 1024> locks_;
};

}  // namespace tercet::search
