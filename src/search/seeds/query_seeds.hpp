#pragma once

#include "search/seeds/seed_scores.hpp"

namespace tercet::search {

struct SeedRule {
  /// Seeds start at every `stride`-th residue of a query.
  int stride;
  /// A key that differs from the query's in one letter is looked up too if it is worth this much;
  /// 0 for none.
  int neighbour_worth;
  /// What a subject's key and flanks must score together.
  int window_score;
};

/// Substitutes below this seldom give a key that is worth its lookup.
inline int least_substitute_score = -6;

/// A key being spelled against a query seed.
struct ScoredKey {
  TERCET_HOST_DEVICE ScoredKey with(const SeedShape& shape, const SeedScores& scores,
                                    Residue residue, int group) const {
    return {shape.extend(prefix, group), score + scores.key[residue][group]};
  }

  /// Adds the query's own groups from letter `first` on; false if a residue that no key may hold
  /// comes first.
  TERCET_HOST_DEVICE bool finish(const SeedShape& shape, const SeedScores& scores,
                                 const Residue* seed, int first) {
    for (int letter = first; letter < longest_key && !prefix.complete(); ++letter) {
      const Residue residue = seed[key_offset(letter)];
      if (shape.key_group[residue] == key_groups) return false;
      *this = with(shape, scores, residue, shape.key_group[residue]);
    }
    return true;
  }

  /// The score, less a charge for a small bucket, whose few entries bear a lookup's fixed cost.
  TERCET_HOST_DEVICE int worth() const { return score - (prefix.rarity - key_rarity) * 5 / 4; }

  KeyPrefix prefix;
  int score = 0;
};

/// Calls visit(key, least flank score) for each bucket that the query seed at `seed` looks into.
template <class Visit>
TERCET_HOST_DEVICE void for_each_key(const SeedShape& shape, const SeedScores& scores,
                                     const SeedRule& rule, const Residue* seed, Visit visit) {
  const auto emit = [&](const ScoredKey& key) {
    visit(key.prefix.key, rule.window_score - key.score / key_score_parts);
  };
  if (ScoredKey exact; exact.finish(shape, scores, seed, 0)) emit(exact);
  if (rule.neighbour_worth == 0) return;

  ScoredKey before;
  for (int letter = 0; letter < longest_key && !before.prefix.complete(); ++letter) {
    const Residue residue = seed[key_offset(letter)];
    if (shape.key_group[residue] == key_groups) return;
    for (const int group : scores.substitutes[residue]) {
      if (scores.key[residue][group] < least_substitute_score) break;
      ScoredKey key = before.with(shape, scores, residue, group);
      if (key.finish(shape, scores, seed, letter + 1) &&
          key.worth() >= rule.neighbour_worth * key_score_parts)
        emit(key);
    }
    before = before.with(shape, scores, residue, shape.key_group[residue]);
  }
}

}  // namespace tercet::search
