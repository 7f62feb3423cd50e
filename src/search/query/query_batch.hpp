#pragma once

#include <future>
#include <span>
#include <vector>

#include "core/page_buffer.hpp"
#include "parallel/communicator.hpp"
#include "search/input/sequence_set.hpp"
#include "search/options.hpp"
#include "search/scoring/statistics.hpp"

namespace tercet::search {

/// Segments start on multiples of this, and ungapped extension takes one tile at a time.
inline constexpr int tile_size = 64;

/// What is searched as one protein: a protein query, or a part of one frame of a DNA query that
/// holds open reading frames. Segments are independent until their hits are culled.
struct Segment {
  constexpr int tiles() const { return (length + seed_overhang + tile_size - 1) / tile_size; }
  constexpr std::uint32_t end() const { return position + tiles() * tile_size; }

  std::uint32_t query;
  std::uint32_t position;  // in the batch's residues
  int length;
  std::uint32_t offset;      // residues before it in its frame
  std::int16_t least_score;  // no lower score can reach the e-value
  std::int8_t frame;         // 0 for a protein
  bool by_range;             // whether its query is culled by range
};

inline std::size_t positions_in(std::span<const Segment> segments) {
  return segments.empty() ? 0 : segments.back().end() - segments.front().position;
}

/// Cuts `segments` into at most `parts` runs of about equal length; gives their starts and the end.
std::vector<std::size_t> split_evenly(std::span<const Segment> segments, std::size_t parts);

/// The first of the fewest rounds of about `most_positions` or less. They have equal lengths, as a
/// short last one would waste a pass over an index.
std::span<const Segment> first_round(std::span<const Segment> segments, double most_positions);

/// The segments of consecutive queries; positions count from the start of these arrays.
struct EncodedQueries {
  std::vector<Segment> segments;
  std::vector<Residue> residues;
  std::vector<std::int8_t> corrections;
};

/// A batch whose translation, masking and composition corrections the ranks and threads share.
struct EncodedShare {
  SequenceSet queries;
  std::vector<EncodedQueries> pieces;  // this rank's
};

/// Collective. Gives the first rank's queries to all, and begins to encode this rank's share: at
/// once on threads of its own, or, if `launch` is deferred, when the result is asked for.
std::future<EncodedShare> start_encoding(SequenceSet queries, const SearchOptions& options,
                                         const Scoring& scoring, const Statistics& statistics,
                                         Communicator& ranks, std::launch launch);

/// Queries ready for a back end; every rank holds the same.
class QueryBatch {
 public:
  /// Collective.
  QueryBatch(std::future<EncodedShare> encoding, int threads, Communicator& ranks);
  /// Collective. `queries` come from the first rank.
  QueryBatch(SequenceSet queries, const SearchOptions& options, const Scoring& scoring,
             const Statistics& statistics, Communicator& ranks);

  const SequenceSet& queries() const { return queries_; }
  std::span<const Segment> segments() const { return segments_; }
  /// All segments, with padding between them.
  const Residue* residues() const { return residues_.as<Residue>().data(); }

  QueryRows rows(const Segment& segment) const {
    return {residues() + segment.position, corrections_.as<std::int8_t>().data() + segment.position,
            segment.length};
  }

 private:
  SequenceSet queries_;
  std::vector<Segment> segments_;
  PageBuffer residues_;
  PageBuffer corrections_;
};

}  // namespace tercet::search
