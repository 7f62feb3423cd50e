#pragma once

#include <cstdint>

#include "search/seeds/seed_shape.hpp"

namespace tercet::search {

/// Key scores are summed in this many parts of a BLOSUM62 unit.
inline constexpr int key_score_parts = 4;

/// BLOSUM62's log-odds of a query residue against a group of subject residues.
struct SeedScores {
  TERCET_HOST_DEVICE int flank_score(const Residue* query_seed, std::uint64_t flanks) const {
    int sum = 0;
    for (int column = 0; column < flank_count; ++column) {
      sum += flank[query_seed[flank_offset(column)]][flank_in(flanks, column)];
    }
    return sum;
  }

  /// At most 10, so that twelve add up within a byte.
  alignas(16) std::int8_t flank[residue_codes][flank_groups];
  std::int8_t key[standard_amino_acids][key_groups];
  /// For each residue, the groups other than its own, best first.
  std::uint8_t substitutes[standard_amino_acids][key_groups - 1];
  /// The most that any query residue's scores against two flank groups differ by: a metric.
  std::uint8_t flank_distance[flank_groups][flank_groups];
};

const SeedScores& seed_scores();

}  // namespace tercet::search
