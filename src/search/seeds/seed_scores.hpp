#pragma once

#include <cstdint>

#include "search/seeds/seed_shape.hpp"

namespace tercet::search {

/// Key scores are summed in this many parts of a BLOSUM62 unit.
inline constexpr int key_score_parts = 2;
/// A query's key is varied by this many other groups a letter at most.
inline constexpr int substitute_ranks = 3;

/// What a key gains from one letter, by the query's residue there. Each row is a vector lookup.
struct KeyChoice {
  /// Ends the key with a score that no rule accepts.
  static constexpr std::int8_t impossible = -120;

  alignas(32) std::int8_t group[letter_codes];
  std::int8_t rarity[letter_codes];
  std::int8_t score[letter_codes];
};

/// BLOSUM62's log-odds of a query residue against a group of subject residues.
struct SeedScores {
  TERCET_HOST_DEVICE int flank_score(const Residue* query_seed, std::uint64_t flanks) const {
    int sum = 0;
    for (int column = 0; column < flank_count; ++column) {
      sum += flank[query_seed[flank_offset(column)]][flank_in(flanks, column)];
    }
    return sum;
  }

  alignas(16) std::int8_t flank[residue_codes][flank_groups];
  KeyChoice own;
  KeyChoice substitutes[substitute_ranks];  // the best other groups
  /// The most that any query residue's scores against two flank groups differ by: a metric.
  std::uint8_t flank_distance[flank_groups][flank_groups];
};

const SeedScores& seed_scores();

}  // namespace tercet::search
