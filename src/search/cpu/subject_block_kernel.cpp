#include <algorithm>

#include "search/cpu/subject_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/cpu/subject_block_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {
namespace {

using D = hn::CappedTag<std::int8_t, SubjectBlock::capacity>;
using Vector = hn::Vec<D>;
constexpr std::size_t lanes = hn::MaxLanes(D());
/// The state of this many columns stays in the first-level cache while all rows pass over it.
constexpr std::size_t panel_columns = 96;

/// Scores count up from INT8_MIN, so that saturation keeps them from going below zero.
struct Column {
  SplitLetters<D> letters;
  Vector score;
  Vector gap;
};

/// `edges` holds, for each row, the score and the gap that leave the panel before.
HWY_INLINE Vector score_panel(const Scoring& scoring, const QueryRows& query,
                              std::span<Column> panel, std::int8_t* HWY_RESTRICT edges,
                              Vector best) {
  const D d;
  const Vector open = hn::Set(d, static_cast<std::int8_t>(scoring.gap_cost(1)));
  const Vector extend = hn::Set(d, static_cast<std::int8_t>(scoring.gap_extend));
  Vector corner = hn::Set(d, INT8_MIN);
  for (int row = 0; row < query.length; ++row, edges += 2 * lanes) {
    const ScoreRow<D> scores(scoring.rows[query.residues[row]], query.corrections[row]);
    Vector before = corner;
    corner = hn::LoadU(d, edges);
    Vector gap = hn::LoadU(d, edges + lanes);
    for (Column& column : panel) {
      const Vector paired = hn::SaturatedAdd(before, scores.against(column.letters));
      const Vector from_above = hn::Max(paired, column.gap);
      const Vector cell = hn::Max(from_above, gap);
      before = column.score;
      column.score = cell;
      best = hn::Max(best, paired);
      column.gap = hn::Max(hn::SaturatedSub(column.gap, extend), hn::SaturatedSub(cell, open));
      // Opening a gap from one never beats extending it, so this need not wait for `cell`.
      gap = hn::Max(hn::SaturatedSub(gap, extend), hn::SaturatedSub(from_above, open));
    }
    hn::StoreU(panel.back().score, d, edges);
    hn::StoreU(gap, d, edges + lanes);
  }
  return best;
}

}  // namespace

void score_block(const Scoring& scoring, const QueryRows& query, SubjectBlock::Layout& layout,
                 std::uint8_t* scores) {
  const D d;
  const Vector zero = hn::Set(d, INT8_MIN);
  const std::size_t columns = layout.columns.size() / SubjectBlock::capacity;
  const auto* residues = reinterpret_cast<const std::int8_t*>(layout.columns.data());
  for (std::size_t first_lane = 0; first_lane < layout.subjects; first_lane += lanes) {
    layout.row_edges.assign(2 * lanes * query.length, INT8_MIN);
    Vector best = zero;
    for (std::size_t first = 0; first < columns; first += panel_columns) {
      Column panel[panel_columns];
      const std::size_t count = std::min(panel_columns, columns - first);
      for (std::size_t i = 0; i < count; ++i) {
        panel[i] = {SplitLetters<D>::of(
                        hn::LoadU(d, residues + (first + i) * SubjectBlock::capacity + first_lane)),
                    zero, zero};
      }
      best = score_panel(scoring, query, {panel, count}, layout.row_edges.data(), best);
    }
    hn::StoreU(hn::Xor(best, zero), d, reinterpret_cast<std::int8_t*>(scores + first_lane));
  }
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(score_block);

void SubjectBlock::assign(std::span<const std::span<const Residue>> subjects) {
  const std::size_t longest = std::ranges::max(subjects, {}, std::ranges::size).size();
  layout_.subjects = subjects.size();
  layout_.columns.assign(longest * capacity, padding_residue);
  for (std::size_t lane = 0; lane < subjects.size(); ++lane) {
    Residue* out = layout_.columns.data();
    for (const Residue residue : subjects[lane]) {
      out[lane] = residue;
      out += capacity;
    }
  }
}

void SubjectBlock::score(const Scoring& scoring, const QueryRows& query,
                         std::span<std::uint8_t, capacity> scores) {
  HWY_DYNAMIC_DISPATCH(score_block)(scoring, query, layout_, scores.data());
}

}  // namespace tercet::search
#endif
