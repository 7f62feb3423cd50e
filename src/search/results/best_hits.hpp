#pragma once

#include <array>
#include <mutex>
#include <string>
#include <vector>

#include "search/backend.hpp"
#include "search/results/hit_list.hpp"

namespace tercet::search {

/// The output of consecutive queries.
struct Rows {
  std::vector<std::string> text;  // in pieces
  std::int64_t count = 0;
  std::int64_t queries_with_hits = 0;
};

/// A batch's best hits on this rank. Each is formatted as it arrives, while its subject is mapped
/// and in cache, so no later stage needs the database.
class BestHits final : public AlignmentSink {
 public:
  BestHits(const QueryBatch& batch, const SearchOptions& options, const Scoring& scoring,
           const Statistics& statistics);

  int least_score(const Segment& segment) const override;
  void add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
           const Alignment& alignment) override;

  /// Collective. Each rank takes an equal run of the queries, in rank order, and receives all
  /// ranks' hits for them; it returns their rows.
  Rows merge(Communicator& ranks) &&;

 private:
  Culling culling_of(std::size_t query) const;
  std::mutex& lock_of(std::size_t query) const { return locks_[query % locks_.size()]; }
  Bytes pack(std::size_t first, std::size_t end);
  void unpack(std::span<const std::byte> message);
  Rows finish(std::size_t first, std::size_t end);

  const QueryBatch& batch_;
  const SearchOptions& options_;
  const Scoring& scoring_;
  const Statistics& statistics_;
  std::vector<Field> fields_;
  std::vector<HitList> lists_;
  mutable std::array<std::mutex, 1024> locks_;
};

}  // namespace tercet::search
