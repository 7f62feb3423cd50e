#pragma once

// Ungapped extension: a tile of the query, with a margin, against a window of the chunk.

#include <algorithm>

#include "search/database/subjects.hpp"
#include "search/query/query_batch.hpp"

namespace tercet::search {

/// A tile's window reaches this far into its neighbours, so that no seed lies at its edge.
inline constexpr int window_margin = 16;
/// A window's score may stop at this.
inline constexpr int saturated_score = 255;

constexpr int first_row_around(int tile) { return std::max(0, tile * tile_size - window_margin); }

TERCET_HOST_DEVICE inline QueryRows rows_around(const QueryRows& segment, int tile) {
  return segment.part(first_row_around(tile),
                      std::min(segment.length, (tile + 1) * tile_size + window_margin));
}

/// Where the window starts whose tile's first residue faces `chunk_position`.
constexpr std::uint32_t window_start(int tile, std::uint32_t chunk_position) {
  return chunk_position - (tile * tile_size - first_row_around(tile));
}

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

struct Window {
  std::uint32_t start;
  std::uint16_t tile;
  std::uint16_t score;
};

/// An ungapped alignment around one tile of a segment.
struct Diagonal {
  /// Of its tile in the subject.
  constexpr int place() const { return tile * tile_size + offset; }

  std::uint32_t subject;
  int offset;  // the subject position less the segment position
  std::uint16_t tile;
  std::uint16_t score;
};

/// Calls add(diagonal) for each subject that reaches `least_score` in the window. A window may run
/// over several subjects; then, as after saturation, each is scored afresh.
template <class Add>
TERCET_HOST_DEVICE void for_each_diagonal(const Scoring& scoring, const QueryRows& segment,
                                          const Subjects& subjects, const Window& window,
                                          int least_score, Add add) {
  const QueryRows rows = rows_around(segment, window.tile);
  const std::uint32_t end = window.start + rows.length;
  for (std::uint32_t subject = subjects.at(window.start);
       subject < subjects.count() && subjects.starts[subject] < end; ++subject) {
    const int shift = static_cast<int>(window.start - subjects.starts[subject]);
    const QueryRows overlap =
        rows.part(std::max(0, -shift), std::min(rows.length, subjects.length(subject) - shift));
    const bool is_exact = overlap.length == rows.length && window.score != saturated_score;
    const Residue* facing = &subjects.residues[std::max(window.start, subjects.starts[subject])];
    const int score = is_exact ? window.score : ungapped_score(scoring, overlap, facing);
    if (score < least_score) continue;
    add(Diagonal{subject, shift - first_row_around(window.tile), window.tile,
                 static_cast<std::uint16_t>(score)});
  }
}

}  // namespace tercet::search
