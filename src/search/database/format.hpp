#pragma once

// The database file, version 1; docs/search-database.md describes it. Numbers are little-endian.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tercet::search::format {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::array<char, 8> magic{'T', 'E', 'R', 'C', 'E', 'T', 'D', 'B'};
inline constexpr std::uint64_t version = 1;

/// A chunk starts on a multiple of this, and each of its sections on a multiple of the next.
inline constexpr std::uint64_t chunk_alignment = 64;
inline constexpr std::uint64_t section_alignment = 64;
/// Each block of a chunk has its own checksum.
inline constexpr std::size_t block_bytes = 16384;

/// Padding before a chunk's first sequence and after its last, for windows that overhang them.
inline constexpr std::uint32_t end_padding = 128;
/// The `landmarks` section names the sequence at every this many positions.
inline constexpr std::uint32_t landmark_spacing = 256;
/// Positions in a chunk have 31 bits.
inline constexpr std::uint64_t largest_chunk_size = 1 << 30;

struct Header {
  std::array<char, 8> magic;
  std::uint64_t version;
  std::uint64_t residues;
  std::uint64_t sequences;
  std::uint64_t chunks;
  std::uint64_t table_offset;  // of the chunk records, which end the file
  std::uint64_t table_checksum;
  std::uint64_t checksum;  // of the fields above
};

enum Section : int {
  sequence_starts,
  landmarks,
  title_starts,
  single_starts,
  representative_starts,
  titles,  // the sections before this one are small, and verified when the chunk is opened
  residues,
  single_entries,
  representative_entries,
  members,
  section_count
};

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

struct ChunkRecord {
  /// From the chunk's start; for `section_count`, where the block checksums begin.
  std::uint64_t offset_of(int section) const {
    std::uint64_t sum = 0;
    for (int earlier = 0; earlier < section; ++earlier)
      sum += round_up(section_bytes[earlier], section_alignment);
    return sum;
  }
  std::uint64_t data_bytes() const { return offset_of(section_count); }
  std::uint64_t blocks() const { return (data_bytes() + block_bytes - 1) / block_bytes; }
  std::uint64_t total_bytes() const {
    return round_up(data_bytes() + blocks() * sizeof(std::uint64_t), chunk_alignment);
  }
  bool has_index() const { return section_bytes[single_starts] > 0; }

  std::uint64_t offset;
  std::uint64_t first_sequence;
  std::uint64_t sequence_count;
  std::uint64_t residue_count;
  std::array<std::uint64_t, section_count> section_bytes;
  std::uint64_t checksums_checksum;  // of the block checksums
};

/// XXH3, 64 bits.
std::uint64_t checksum(std::span<const std::byte> bytes);
std::uint64_t checksum(const Header& header);

}  // namespace tercet::search::format
