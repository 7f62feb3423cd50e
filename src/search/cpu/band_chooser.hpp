#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/cpu/banded.hpp"
#include "search/database/chunk.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// An ungapped alignment around one tile of a segment.
struct Diagonal {
  /// Of its tile in the subject.
  int place() const { return tile * tile_size + offset; }

  std::uint32_t subject;
  int offset;  // the subject position less the segment position
  std::uint16_t tile;
  std::uint16_t score;
};

/// Joins a segment's diagonals into a band for each subject, and keeps the most promising.
class BandChooser {
 public:
  BandChooser(int max_targets, const Scoring& scoring);

  /// Reorders `diagonals`, whose order and repeats do not matter. Valid until the next call.
  std::span<Band> choose(std::vector<Diagonal>& diagonals, const Segment& segment,
                         const ExtensionRule& rule, const Chunk& chunk);

 private:
  struct Chain {
    explicit Chain(const Diagonal& start);
    int distance_to(const Diagonal& diagonal) const;
    /// Whether `diagonal` lies in the subject on the side on which it lies in the query, by `lead`
    /// residues or more.
    bool is_in_line_with(const Diagonal& diagonal, int lead) const;
    bool spans(int tile) const { return tile >= first_tile && tile <= last_tile; }

    int estimate;
    std::uint32_t subject;
    int low;
    int high;
    int first_tile;
    int last_tile;
    int first_place;  // of its tiles in the subject
    int last_place;
  };

  void chain_subject(std::span<Diagonal> diagonals, const Segment& segment);
  void grow(Chain& chain, std::span<const Diagonal> diagonals, bool by_range);
  void absorb(Chain& chain, const Diagonal& diagonal);
  void keep_best_chains(const Segment& segment);

  const Scoring& scoring_;
  int max_targets_;
  std::size_t most_chains_ = 0;
  int margin_ = 0;
  int least_estimate_ = 0;
  std::vector<std::uint16_t> tile_scores_;
  std::vector<Chain> chains_;
  std::vector<Band> bands_;
};

}  // namespace tercet::search
