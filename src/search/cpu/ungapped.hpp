#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "search/scoring/scoring.hpp"

namespace tercet::search {

/// The best score of any gapless stretch of `rows` against the residues from `subject` on.
TERCET_HOST_DEVICE inline int ungapped_score(const Scoring& scoring, const QueryRows& rows,
                                             const Residue* subject) {
  int running = 0;
  int best = 0;
  for (int row = 0; row < rows.length; ++row) {
    running = std::max(0, running + rows.score(scoring, row, subject[row]));
    best = std::max(best, running);
  }
  return best;
}

inline constexpr int saturated_score = 255;
/// ungapped_scores() reads this many residues past each window at most.
inline constexpr int ungapped_overread = 15;

/// ungapped_score() for the window at each of `starts` in `residues`, up to `saturated_score`.
void ungapped_scores(const Scoring& scoring, const QueryRows& rows, const Residue* residues,
                     std::span<const std::uint32_t> starts, std::uint8_t* scores);

}  // namespace tercet::search
