#pragma once

// For kernels.

#include "cuda/search/lists.hpp"

namespace tercet::search::device {

/// A warp's banded Smith-Waterman, a row at a time. As on the CPU, column c of row i pairs query
/// residue i with subject residue i + low + c. Only gaps in the query tie a row's cells together,
/// and a prefix maximum over the lanes resolves those.
class BandMatrix {
 public:
  /// A row's scores, and those that leave its cells for the next row in a gap.
  __device__ static std::int64_t state_words(const Band& band) { return 2 * band.width() + 1; }

  /// All lanes make each call.
  __device__ BandMatrix(const Scoring& scoring, const QueryRows& query, const Band& band,
                        int* state)
      : scoring_(scoring), query_(query), band_(band), scores_(state), gaps_(state + band.width()) {
    for (int word = lane(); word < state_words(band); word += warp_size) state[word] = 0;
    __syncwarp();
  }

  /// Returns the best score among this lane's cells. Cells before the subject's start stay zero,
  /// and those past its end keep an earlier row's scores.
  __device__ int fill_row(int row) {
    const int first = first_column(row);
    const int end = end_column(row);
    // An odd number of columns to a lane keeps the lanes in different banks.
    return end - first <= warp_size ? fill<1>(row, first, end) : fill<3>(row, first, end);
  }

  /// Copies the scores of the row just filled that a traceback may read.
  __device__ void copy_row(int row, int* to) const {
    for (int column = first_column(row + 1) + lane(); column < end_column(row); column += warp_size)
      to[column] = scores_[column];
    __syncwarp();
  }

 private:
  __device__ int first_column(int row) const { return std::max(0, -row - band_.low); }
  __device__ int end_column(int row) const {
    return std::min(band_.width(), static_cast<int>(band_.subject.size()) - row - band_.low);
  }

  template <int Columns>
  __device__ int fill(int row, int first, int end) {
    const int open = scoring_.gap_open;
    const int extend = scoring_.gap_extend;
    // A cell's lead is its score plus `extend` for each column before it. The best gap into a cell
    // leaves the cell with the best lead so far, which is never itself the end of such a gap.
    int lead_of_pieces = 0;
    int best = 0;
    for (int piece = first; piece < end; piece += Columns * warp_size) {
      const int own = piece + lane() * Columns;
      int cells[Columns] = {};
      int from_above[Columns] = {};
      int lead = 0;
#pragma unroll
      for (int k = 0; k < Columns; ++k) {
        if (own + k >= end) continue;
        const int score = query_.score(scoring_, row, band_.subject[row + band_.low + own + k]);
        from_above[k] = gaps_[own + k + 1];
        cells[k] = __viaddmax_s32_relu(scores_[own + k], score, from_above[k]);
        lead = __viaddmax_s32(cells[k], (own + k) * extend, lead);
      }
      __syncwarp();
      for (int step = 1; step < warp_size; step *= 2)
        lead = std::max(lead, __shfl_up_sync(all_lanes, lead, step));
      // Each lane gets the lead through the one before it, and the first that through the last.
      const int passed_on = __shfl_sync(all_lanes, lead, lane() + warp_size - 1);
      lead = lane() == 0 ? lead_of_pieces : std::max(lead_of_pieces, passed_on);
      if (piece + Columns * warp_size < end)
        lead_of_pieces = std::max(lead_of_pieces, __shfl_sync(all_lanes, passed_on, 0));
#pragma unroll
      for (int k = 0; k < Columns; ++k) {
        if (own + k >= end) continue;
        const int cell = __viaddmax_s32(lead, -open - (own + k) * extend, cells[k]);
        lead = __viaddmax_s32(cells[k], (own + k) * extend, lead);
        scores_[own + k] = cell;
        gaps_[own + k] = __viaddmax_s32(cell, -open, from_above[k]) - extend;
        best = std::max(best, cell);
      }
    }
    __syncwarp();
    return best;
  }

  const Scoring& scoring_;
  QueryRows query_;
  Band band_;
  int* scores_;
  int* gaps_;
};

}  // namespace tercet::search::device
