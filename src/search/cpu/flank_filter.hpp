#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/seeds/seed_index.hpp"

namespace tercet::search {

/// A query position that looks into one bucket.
struct Seed {
  std::uint32_t position;  // in the batch
  std::uint16_t key_in_range;
  std::int8_t least_flank_score;
};

/// filter_flanks() reads this many seeds past those that it is given, to prefetch their residues.
inline constexpr std::size_t seed_lookahead = 8;

struct FlankMatch {
  bool operator==(const FlankMatch&) const = default;

  std::uint32_t seed;  // an index into the seeds given
  std::uint32_t entry;
};

/// Finds each pair of a seed and an entry whose flanks score at least the seed's least score less
/// `slack`. They are put at the start of `matches`, which grows as needed; returns their count.
std::size_t filter_flanks(const Bucket& bucket, std::span<const Seed> seeds, const Residue* queries,
                          int slack, std::vector<FlankMatch>& matches);

}  // namespace tercet::search
