#pragma once

#include <cstddef>

#include "search/extension/band.hpp"
#include "search/scoring/scoring.hpp"

namespace tercet::search {

/// One lane of a strip of rows of a banded matrix of scores. The row before `first_row` is there
/// too.
template <class Score>
struct StripView {
  constexpr const Score* row(int index) const {
    return cells + static_cast<std::ptrdiff_t>(index - first_row) * row_step;
  }

  const Score* cells;
  int first_row;
  std::ptrdiff_t row_step;
  std::ptrdiff_t column_step;
};

/// Follows a best path back through the scores alone, a strip at a time from the last. A column
/// is a diagonal, counted from the band's lowest. `AnyAlignment` has Alignment's members; its gaps
/// are left last first, for the caller to reverse.
template <class AnyAlignment>
class Traceback {
 public:
  Traceback() = default;
  TERCET_HOST_DEVICE Traceback(int score, int end_row, AnyAlignment& alignment)
      : alignment_(&alignment), row_(end_row) {
    alignment.score = score;
    alignment.query_end = end_row + 1;
    alignment.gaps.clear();
  }

  constexpr bool active() const { return alignment_ != nullptr; }
  constexpr int row() const { return row_; }

  template <class Score>
  TERCET_HOST_DEVICE void follow(const StripView<Score>& strip, const Scoring& scoring,
                                 const QueryRows& query, const Band& band) {
    const auto at = [&](int row, int column) {
      return static_cast<int>(strip.row(row)[column * strip.column_step]);
    };
    if (column_ < 0) {
      for (column_ = first_column(band); at(row_, column_) != alignment_->score;) ++column_;
      alignment_->subject_end = row_ + band.low + column_ + 1;
    }
    while (row_ >= strip.first_row) {
      const int here = at(row_, column_);
      if (gap_origin_score_ != 0 && here != gap_origin_score_) {
        lengthen_subject_gap(scoring);
        continue;
      }
      gap_origin_score_ = 0;
      if (follow_pairs(strip, scoring, query, band)) return finish(band);
      if (row_ < strip.first_row) return;
      enter_gap(at, scoring, first_column(band));
    }
  }

 private:
  /// That of the subject's first residue. Only one cell before it need hold a score, which is zero.
  constexpr int first_column(const Band& band) const { return std::max(0, -row_ - band.low); }

  /// True at the alignment's first pair; otherwise it stops at a gap or the strip's edge.
  template <class Score>
  TERCET_HOST_DEVICE bool follow_pairs(const StripView<Score>& strip, const Scoring& scoring,
                                       const QueryRows& query, const Band& band) {
    const Score* cell = strip.row(row_) + column_ * strip.column_step;
    const int diagonal = band.low + column_;
    int row = row_;
    int score = *cell;
    for (; row >= strip.first_row; --row) {
      cell -= strip.row_step;
      score -= query.score(scoring, row, band.subject[row + diagonal]);
      if (score != static_cast<int>(*cell) || score == 0) break;
    }
    row_ = row;
    return score == 0 && *cell == 0;
  }

  template <class At>
  TERCET_HOST_DEVICE void enter_gap(const At& at, const Scoring& scoring, int least_column) {
    const int here = at(row_, column_);
    for (int length = 1; length <= column_ - least_column; ++length) {
      if (at(row_, column_ - length) != here + scoring.gap_cost(length)) continue;
      alignment_->gaps.push_back({row_ + 1, length});
      column_ -= length;
      return;
    }
    alignment_->gaps.push_back({row_ + 1, 0});
    gap_origin_score_ = here + scoring.gap_open;
    lengthen_subject_gap(scoring);
  }

  TERCET_HOST_DEVICE void lengthen_subject_gap(const Scoring& scoring) {
    alignment_->gaps.back() = {row_, alignment_->gaps.back().length - 1};
    gap_origin_score_ += scoring.gap_extend;
    --row_;
    ++column_;
  }

  TERCET_HOST_DEVICE void finish(const Band& band) {
    alignment_->query_begin = row_;
    alignment_->subject_begin = row_ + band.low + column_;
    alignment_ = nullptr;
  }

  AnyAlignment* alignment_ = nullptr;
  int row_ = 0;
  int column_ = -1;
  /// Inside a gap in the subject: the score of a cell that it could leave.
  int gap_origin_score_ = 0;
};

}  // namespace tercet::search
