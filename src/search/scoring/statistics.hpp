#pragma once

#include <cstdint>

#include "search/scoring/scoring.hpp"

namespace tercet::search {

/// Karlin-Altschul statistics over a whole database, with BLAST's finite-size correction (Park,
/// Sheetlin, Ma, Madden and Spouge, 2012). Lengths are in residues.
class Statistics {
 public:
  Statistics(const Scoring& scoring, std::uint64_t database_residues);

  double bit_score(int score) const;
  /// The least score with at least this bit score, and at least 1.
  int score_reaching(double bits) const;
  double evalue(int score, double query_length, double subject_length) const;
  /// The least score that reaches `max_evalue` against a short subject, where it takes least.
  int least_score(double max_evalue, double query_length) const;

 private:
  GumbelParameters gumbel_;
  double twice_gap_cost_;
  double database_residues_;
};

}  // namespace tercet::search
