#pragma once

// What the search kernels read and write. All addresses are the card's.

#include <cstdint>
#include <span>

#include "search/alignment.hpp"
#include "search/extension/band.hpp"
#include "search/extension/chains.hpp"
#include "search/seeds/seed_index.hpp"

namespace tercet::search::device {

/// The type of CUDA's 64-bit atomics.
using Count = unsigned long long;

struct Settings {
  Scoring scoring;
  SeedShape shape;
  SeedScores seed_scores;
  /// SeedScores::flank plus `flank_bias`, so that four sums can share a word without borrowing.
  alignas(16) std::uint8_t raised_flanks[residue_codes][flank_groups];
  int flank_bias;
  SeedRule seed_rule;
  ExtensionRules extension;
  int max_targets;
};

/// The segments being searched. Positions and tiles count from `origin`, a tile before the first.
struct Round {
  constexpr std::uint32_t position_of(const Segment& segment) const {
    return segment.position - origin;
  }
  constexpr QueryRows rows(const Segment& segment) const {
    return {residues + position_of(segment), corrections + position_of(segment), segment.length};
  }
  constexpr ExtensionRule rule_for(const Segment& segment) const {
    return settings->extension.for_segment(segment.length, segment.least_score);
  }

  const Settings* settings;
  std::uint32_t origin;
  const Residue* residues;
  const std::int8_t* corrections;
  std::span<const Segment> segments;
  std::span<std::uint32_t> segment_of_tile;
  const int* least_scores;  // by segment: the sink's
  Subjects subjects;
};

/// A seed table's buckets from `first_key` to before `end_key`.
struct TablePart {
  constexpr Bucket bucket(std::uint32_t key) const {
    return {entries + std::size_t{starts[key] - first_entry} * entry_bytes,
            starts[key + 1] - starts[key]};
  }

  const std::uint32_t* starts;  // of all keys
  const std::uint8_t* entries;
  std::uint32_t first_entry;
  std::uint32_t first_key;
  std::uint32_t end_key;
  const ClusterMember* members;  // null unless the entries are representatives
};

/// What a stage counts; zero at its start.
struct Tallies {
  Count listed;  // may pass the list's end, and the stage is then redone
  Count gaps;
  Count next_band;
  Count largest_need;  // of the bands that lacked scratch words
  Count held_back;
  Count work;  // the stage's share of WorkCounts
};

/// Records that a kernel's threads add in no particular order.
template <class Record>
struct List {
  std::span<Record> room;
  Tallies* tallies;
};

/// Seeds, hits and ranks of bands are words, whose bits sort them.
using Word = std::uint64_t;

struct SeedWord {
  static constexpr int key_bit = 40;

  static constexpr SeedWord of(std::uint32_t key, int least_flank_score, std::uint32_t position) {
    return {Word{key} << key_bit | Word{static_cast<std::uint8_t>(least_flank_score)} << 32 |
            position};
  }
  constexpr std::uint32_t key() const { return static_cast<std::uint32_t>(bits >> key_bit); }
  constexpr int least_flank_score() const { return static_cast<std::int8_t>(bits >> 32); }
  constexpr std::uint32_t position() const { return static_cast<std::uint32_t>(bits); }

  Word bits;
};

/// A tile, above the chunk position that faces its first residue.
struct HitLayout {
  constexpr Word hit(std::uint32_t query_position, std::uint32_t chunk_position) const {
    return Word{query_position / tile_size} << position_bits |
           (chunk_position - query_position % tile_size);
  }
  constexpr std::uint32_t tile(Word hit) const {
    return static_cast<std::uint32_t>(hit >> position_bits);
  }
  constexpr std::uint32_t position(Word hit) const {
    return static_cast<std::uint32_t>(hit & ((Word{1} << position_bits) - 1));
  }

  int position_bits;
};

/// Orders bands by segment and then by falling score, as far as 12 bits tell scores apart.
struct RankWord {
  static constexpr int score_bit = 30;
  static constexpr int segment_bit = 42;
  static constexpr std::size_t most_bands = std::size_t{1} << score_bit;
  static constexpr std::size_t most_segments = std::size_t{1} << (64 - segment_bit);

  static constexpr RankWord of(std::uint32_t segment, int score, std::size_t band) {
    return {Word{segment} << segment_bit |
            static_cast<Word>(4095 - std::min(score, 4095)) << score_bit | band};
  }
  constexpr std::uint32_t segment() const {
    return static_cast<std::uint32_t>(bits >> segment_bit);
  }
  constexpr std::size_t band() const { return bits % most_bands; }

  Word bits;
};

template <class Record>
struct OfSegment : Record {
  std::uint32_t segment;
};

struct ScoredBand {
  std::uint32_t segment;
  std::uint32_t subject;
  int low;
  int high;
  int score = 0;
  int best_row = 0;  // the first with that score
};

/// An Alignment whose gaps are in a shared list.
struct FlatAlignment {
  std::uint32_t segment;
  std::uint32_t subject;
  int score;
  int query_begin;
  int query_end;
  int subject_begin;
  int subject_end;
  std::uint32_t gap_count;
  std::uint64_t first_gap;
};

/// Memory for the matrices of bands, an equal part for each warp. A launch takes the bands that
/// need more than `words_before` and fit.
struct BandScratch {
  int* words;
  std::size_t warps;
  std::int64_t words_before;
  std::int64_t words_a_warp;
};

/// For --exact: up to 16 rows of a segment, which one half of one lane's registers holds.
struct Slot {
  static constexpr int capacity = 16;

  std::uint32_t segment;
  int first_row;  // beyond the segment's end in an unused slot
};

}  // namespace tercet::search::device
