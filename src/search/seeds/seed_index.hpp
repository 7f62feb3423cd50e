#pragma once

#include <cstdint>
#include <cstring>
#include <span>

#include "search/seeds/seed_shape.hpp"

namespace tercet::search {

inline constexpr int flank_planes = flank_count / 2;
inline constexpr std::size_t entry_bytes = flank_planes + sizeof(std::uint32_t);
/// Vector loads may run this far past a table's last bucket.
inline constexpr std::size_t table_padding = 64;

TERCET_HOST_DEVICE inline std::uint32_t load_word(const std::uint8_t* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The entries of one key: six planes of `size` bytes, each with two flanks of every entry, and
/// then a word for each entry. A vector load thus holds one column of many entries.
struct Bucket {
  TERCET_HOST_DEVICE const std::uint8_t* plane(int index) const {
    return data + std::size_t{size} * index;
  }
  TERCET_HOST_DEVICE std::uint32_t word(std::size_t entry) const {
    return load_word(plane(flank_planes) + 4 * entry);
  }
  TERCET_HOST_DEVICE std::uint64_t flanks(std::size_t entry) const {
    std::uint64_t all = 0;
    for (int index = 0; index < flank_planes; ++index)
      all |= std::uint64_t{plane(index)[entry]} << 8 * index;
    return all;
  }
  std::span<const std::uint8_t> bytes() const { return {data, size * entry_bytes}; }

  const std::uint8_t* data;
  std::uint32_t size;
};

struct SeedTable {
  bool empty() const { return starts.empty(); }
  Bucket bucket(std::uint32_t key) const {
    return {entries.data() + starts[key] * entry_bytes, starts[key + 1] - starts[key]};
  }

  std::span<const std::uint32_t> starts;  // by key, in entries; one more for the end
  std::span<const std::uint8_t> entries;
};

/// A seed of a cluster. Its flanks are the representative's with one column replaced.
struct [[gnu::packed]] ClusterMember {
  std::uint32_t position : 31;
  std::uint32_t is_last : 1;
  std::uint8_t column : 4;
  std::uint8_t group : 4;
};
static_assert(sizeof(ClusterMember) == 5);

/// No member is further from its representative, in SeedScores::flank_distance. By the triangle
/// inequality, no member then scores more than this above it.
inline constexpr int cluster_radius = 6;

/// Every seed of a chunk.
struct SeedIndex {
  SeedTable singles;          // a word is the seed's position
  SeedTable representatives;  // a word indexes the cluster's first member; empty if not clustered
  std::span<const ClusterMember> members;
};

}  // namespace tercet::search
