#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/database/chunk.hpp"
#include "search/extension/band.hpp"
#include "search/extension/chains.hpp"

namespace tercet::search {

/// Joins a segment's diagonals into a band for each subject, and keeps the most promising.
class BandChooser {
 public:
  BandChooser(int max_targets, const Scoring& scoring);

  /// Reorders `diagonals`, whose order and repeats do not matter. Valid until the next call.
  std::span<Band> choose(std::vector<Diagonal>& diagonals, const Segment& segment,
                         const ExtensionRule& rule, const Chunk& chunk);

 private:
  void keep_best_chains(const Segment& segment, std::size_t most);

  const Scoring& scoring_;
  int max_targets_;
  std::vector<std::uint16_t> tile_scores_;
  std::vector<Chain> chains_;
  std::vector<Band> bands_;
};

}  // namespace tercet::search
