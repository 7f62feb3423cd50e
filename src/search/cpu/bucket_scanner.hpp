#pragma once

#include <vector>

#include "search/cpu/bins.hpp"
#include "search/cpu/flank_filter.hpp"
#include "search/database/chunk.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// A diagonal on which a seed passed the flank filter.
struct SeedHit {
  std::uint32_t tile;            // of the batch
  std::uint32_t chunk_position;  // that faces the tile's first residue
};

/// Sends seed hits to the bin of their tile.
struct HitRouter {
  void add(std::uint32_t query_position, std::uint32_t chunk_position) {
    const std::uint32_t tile = query_position / tile_size;
    writer.add(bin_of_tile[tile - first_tile], {tile, chunk_position - query_position % tile_size});
    ++hits;
  }

  Bins<SeedHit>::Writer& writer;
  const std::uint16_t* bin_of_tile;
  std::uint32_t first_tile;
  std::int64_t hits = 0;
};

/// One thread's join of query seeds with a chunk's index, a range of keys at a time.
class BucketScanner {
 public:
  /// Returns the number of (seed, entry) pairs that were scored.
  std::int64_t scan(const Bins<Seed>& seeds, std::size_t key_range, const Residue* queries,
                    const Chunk& chunk, HitRouter& router);

 private:
  void scan_singles(const Bucket& bucket, std::span<const Seed> seeds, const Residue* queries,
                    HitRouter& router);
  void scan_clusters(const Bucket& bucket, std::span<const Seed> seeds, const Residue* queries,
                     const Chunk& chunk, HitRouter& router);

  std::vector<Seed> seeds_;
  std::vector<std::uint32_t> seed_starts_;
  std::vector<FlankMatch> matches_;
};

/// Gives back the pages of the index that scanning `key_range` has mapped.
void release_key_range(const Chunk& chunk, std::size_t key_range);

}  // namespace tercet::search
