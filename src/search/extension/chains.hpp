#pragma once

// Joins a subject's diagonals into chains, each of which may become a band.

#include <algorithm>
#include <span>

#include "search/extension/windows.hpp"

namespace tercet::search {

/// By subject, and then best first.
constexpr bool comes_before(const Diagonal& first, const Diagonal& second) {
  const auto rank = [](const Diagonal& diagonal) {
    return std::uint64_t{diagonal.subject} << 16 | (UINT16_MAX - diagonal.score);
  };
  if (rank(first) != rank(second)) return rank(first) < rank(second);
  return first.tile != second.tile ? first.tile < second.tile : first.offset < second.offset;
}

struct Chain {
  static constexpr Chain from(const Diagonal& start) {
    return {start.score, start.subject, start.offset,  start.offset,
            start.tile,  start.tile,    start.place(), start.place()};
  }

  constexpr int distance_to(const Diagonal& diagonal) const {
    return std::max(0, std::max(low - diagonal.offset, diagonal.offset - high));
  }
  /// Whether `diagonal` lies in the subject on the side on which it lies in the query, by `lead`
  /// residues or more.
  constexpr bool is_in_line_with(const Diagonal& diagonal, int lead) const {
    if (diagonal.tile > last_tile) return diagonal.place() >= last_place + lead;
    if (diagonal.tile < first_tile) return diagonal.place() <= first_place - lead;
    return diagonal.place() >= first_place - tile_size &&
           diagonal.place() <= last_place + tile_size;
  }
  constexpr bool spans(int tile) const { return tile >= first_tile && tile <= last_tile; }

  int estimate;
  std::uint32_t subject;
  int low;
  int high;
  int first_tile;
  int last_tile;
  int first_place;  // of its tiles in the subject
  int last_place;
};

/// Best first; no two chains of a segment tie.
constexpr bool comes_before(const Chain& first, const Chain& second) {
  if (first.estimate != second.estimate) return first.estimate > second.estimate;
  return first.subject != second.subject ? first.subject < second.subject
                                         : first.first_tile < second.first_tile;
}

/// How many of a segment's chains are aligned, or of those over one place if it goes by range.
constexpr std::size_t most_chains(int max_targets, const ExtensionRule& rule) {
  // A lower target limit aligns as many subjects as 25 does, so it reports the same best hit.
  const std::size_t targets = std::max(max_targets, 25);
  return max_targets == 0 ? UINT32_MAX : targets * rule.aligned_percent / 100;
}

class Chainer {
 public:
  /// `tile_scores` has a zero for each of the segment's tiles, and is left so.
  TERCET_HOST_DEVICE Chainer(const Scoring& scoring, const Segment& segment,
                             const ExtensionRule& rule, std::uint16_t* tile_scores)
      : scoring_(scoring),
        margin_(rule.band_margin),
        least_estimate_(segment.least_score * rule.estimate_percent / 100),
        by_range_(segment.by_range),
        tile_scores_(tile_scores) {}

  /// Calls add(chain) for the promising chains of one subject's diagonals, which come best first
  /// and are used up. A long query may hold several copies of one subject's gene.
  template <class AnyDiagonal, class Add>
  TERCET_HOST_DEVICE void chain(std::span<AnyDiagonal> diagonals, Add add) {
    while (!diagonals.empty()) {
      Chain chain = Chain::from(diagonals.front());
      if (diagonals.size() > 1) grow(chain, diagonals);
      if (chain.estimate >= least_estimate_) add(chain);
      if (!by_range_) return;
      std::size_t unused = 0;
      for (const Diagonal& diagonal : diagonals) {
        if (!chain.spans(diagonal.tile)) static_cast<Diagonal&>(diagonals[unused++]) = diagonal;
      }
      diagonals = diagonals.first(unused);
    }
  }

 private:
  /// Takes in all diagonals near the chain, and then, one at a time, those that repay a long gap.
  template <class AnyDiagonal>
  TERCET_HOST_DEVICE void grow(Chain& chain, std::span<AnyDiagonal> diagonals) {
    tile_scores_[chain.first_tile] = diagonals.front().score;
    for (;;) {
      const int width = chain.high - chain.low;
      for (const Diagonal& diagonal : diagonals) {
        if (chain.distance_to(diagonal) <= margin_) absorb(chain, diagonal);
      }
      if (chain.high - chain.low > width) continue;
      std::size_t jump = 0;
      while (jump < diagonals.size() && !repays_gap(chain, diagonals[jump])) ++jump;
      if (jump == diagonals.size()) break;
      absorb(chain, diagonals[jump]);
    }
    for (int tile = chain.first_tile; tile <= chain.last_tile; ++tile) tile_scores_[tile] = 0;
  }

  TERCET_HOST_DEVICE bool repays_gap(const Chain& chain, const Diagonal& diagonal) const {
    // Where genes may repeat, a jump must reach a new part of the subject, or it would join two
    // copies.
    const int lead = by_range_ ? +tile_size : -tile_size;
    const int distance = chain.distance_to(diagonal);
    return distance > margin_ &&
           diagonal.score - tile_scores_[diagonal.tile] > scoring_.gap_cost(distance) &&
           chain.is_in_line_with(diagonal, lead);
  }

  TERCET_HOST_DEVICE void absorb(Chain& chain, const Diagonal& diagonal) {
    constexpr int chance_score = 20;  // about that of a tile's best stretch
    std::uint16_t& tile_score = tile_scores_[diagonal.tile];
    chain.estimate += std::max(0, diagonal.score - std::max<int>(tile_score, chance_score));
    tile_score = std::max(tile_score, diagonal.score);
    chain.low = std::min(chain.low, diagonal.offset);
    chain.high = std::max(chain.high, diagonal.offset);
    chain.first_tile = std::min<int>(chain.first_tile, diagonal.tile);
    chain.last_tile = std::max<int>(chain.last_tile, diagonal.tile);
    chain.first_place = std::min(chain.first_place, diagonal.place());
    chain.last_place = std::max(chain.last_place, diagonal.place());
  }

  const Scoring& scoring_;
  int margin_;
  int least_estimate_;
  bool by_range_;
  std::uint16_t* tile_scores_;
};

}  // namespace tercet::search
