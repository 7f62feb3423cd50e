#pragma once

#include <memory>

#include "cuda/search/resident_chunks.hpp"
#include "search/backend.hpp"

namespace tercet::search::device {

/// A round on the host and on the card.
struct RoundWork {
  const Work& work;  // its segments are the round's
  const ResidentChunk& chunk;
  Round round;
  WorkCounts counts = {};
};

/// The first part of a round, which decides what to align.
class BandFinder {
 public:
  virtual ~BandFinder() = default;

  /// A bound on a round, beside those that its lists set.
  virtual std::size_t most_positions(const Chunk& chunk) const = 0;
  /// Valid until the next call.
  virtual std::span<ScoredBand> find(RoundWork& round) = 0;
};

std::unique_ptr<BandFinder> make_seeded_finder(Stages& stages);
std::unique_ptr<BandFinder> make_exact_finder(Stages& stages);

}  // namespace tercet::search::device
