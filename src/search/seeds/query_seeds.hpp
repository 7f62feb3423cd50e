#pragma once

#include "search/seeds/seed_scores.hpp"

namespace tercet::search {

struct SeedRule {
  /// A segment shorter than a read of 150 bases has too few positions to skip as many.
  TERCET_HOST_DEVICE SeedRule for_length(int residues) const {
    constexpr int usual_read = 49;
    const int shortened = residues < usual_read ? stride * residues / usual_read : stride;
    return {shortened > 1 ? shortened : 1, neighbour_worth, window_score};
  }

  /// Seeds start at every `stride`-th residue of a query.
  int stride;
  /// A key that differs from the query's in one letter is looked up too if it is worth this much;
  /// 0 for none.
  int neighbour_worth;
  /// What a subject's key and flanks must score together.
  int window_score;
};

inline constexpr std::size_t most_keys_a_position = 1 + longest_key * substitute_ranks;

/// The least flank score that passes beside a key with this score.
TERCET_HOST_DEVICE constexpr int least_flank_score(const SeedRule& rule, int key_score) {
  return rule.window_score - key_score / key_score_parts;
}

/// The rule for one query position, stated plainly: calls visit(key, least flank score) for each
/// bucket that it looks into.
template <class Visit>
TERCET_HOST_DEVICE void for_each_key(const SeedShape& shape, const SeedScores& scores,
                                     const SeedRule& rule, const Residue* seed, Visit visit) {
  const auto try_key = [&](int varied_letter, const KeyChoice& variation, int least_worth) {
    KeyPrefix prefix;
    int score = 0;
    int letter = 0;
    for (; prefix.rarity() < key_rarity; ++letter) {
      const KeyChoice& choice = letter == varied_letter ? variation : scores.own;
      const Residue residue =
          seed[key_offset(letter)] < letter_codes ? seed[key_offset(letter)] : padding_residue;
      prefix = shape.extend(prefix, choice.group[residue]);
      score += choice.score[residue];
    }
    // A rare key has a small bucket, whose few entries must bear a lookup's fixed cost.
    const int worth = score - (prefix.rarity() - key_rarity) / 2;
    if (prefix.valid() && letter > varied_letter && worth >= least_worth)
      visit(prefix.key(), least_flank_score(rule, score));
  };
  try_key(0, scores.own, 0);
  for (int letter = 0; letter < longest_key && rule.neighbour_worth > 0; ++letter) {
    for (const KeyChoice& substitute : scores.substitutes)
      try_key(letter, substitute, rule.neighbour_worth * key_score_parts);
  }
}

}  // namespace tercet::search
