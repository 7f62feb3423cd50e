#pragma once

#include "search/seeds/seed_index.hpp"
#include "search/seeds/seed_scores.hpp"

namespace tercet::search {

/// Calls hit(position) for each member whose flanks reach `least_score` against the query's seed,
/// in the cluster of a bucket's entry. member_at(index) reads SeedIndex::members.
template <class MemberAt, class Hit>
TERCET_HOST_DEVICE void for_each_passing_member(const SeedScores& scores, const Residue* seed,
                                                int least_score, const Bucket& representatives,
                                                std::size_t entry, MemberAt member_at, Hit hit) {
  const std::uint64_t flanks = representatives.flanks(entry);
  const int shortfall = least_score - scores.flank_score(seed, flanks);
  for (std::size_t next = representatives.word(entry);; ++next) {
    const ClusterMember member = member_at(next);
    const std::int8_t* row = scores.flank[seed[flank_offset(member.column)]];
    if (row[member.group] - row[flank_in(flanks, member.column)] >= shortfall) hit(member.position);
    if (member.is_last) return;
  }
}

}  // namespace tercet::search
