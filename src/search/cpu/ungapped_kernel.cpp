#include "search/cpu/ungapped.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/cpu/ungapped_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
constexpr int block_size = 16;

/// Block b of the result holds 16 residues of window 16 b, counting from `starts`.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const Residue* residues, const std::uint32_t* starts) {
  if constexpr (hn::MaxLanes(D()) == block_size) {
    return hn::LoadU(d, reinterpret_cast<const std::int8_t*>(residues + *starts));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, residues, starts + hn::MaxLanes(half)),
                       load_blocks(half, residues, starts));
  }
}

/// Transposes within each 16-byte block, by four perfect shuffles.
template <class D>
HWY_INLINE void transpose(D d, hn::Vec<D> (&vectors)[block_size]) {
  for (int round = 0; round < 4; ++round) {
    hn::Vec<D> shuffled[block_size];
    for (int i = 0; i < block_size / 2; ++i) {
      shuffled[2 * i] = hn::InterleaveLower(d, vectors[i], vectors[i + block_size / 2]);
      shuffled[2 * i + 1] = hn::InterleaveUpper(d, vectors[i], vectors[i + block_size / 2]);
    }
    for (int i = 0; i < block_size; ++i) vectors[i] = shuffled[i];
  }
}

/// One window a lane; returns how many it took.
template <class D>
std::size_t score_windows(D d, const Scoring& scoring, const QueryRows& rows,
                          const Residue* residues, std::span<const std::uint32_t> starts,
                          std::uint8_t* scores) {
  constexpr std::size_t lanes = hn::MaxLanes(D());
  if constexpr (lanes > block_size) {
    if (starts.size() <= lanes / 2)
      return score_windows(hn::Half<D>(), scoring, rows, residues, starts, scores);
  }
  const std::size_t count = std::min(lanes, starts.size());
  std::uint32_t lane_starts[lanes];
  for (std::size_t lane = 0; lane < lanes; ++lane)
    lane_starts[lane] = starts[std::min(lane, count - 1)];

  auto running = hn::Set(d, INT8_MIN);  // stands for 0, so that saturation restarts a stretch
  auto best = running;
  for (int first = 0; first < rows.length; first += block_size) {
    hn::Vec<D> letters[block_size];
    for (int i = 0; i < block_size; ++i)
      letters[i] = load_blocks(d, residues + first, lane_starts + i);
    transpose(d, letters);
    for (int i = 0; i < std::min(block_size, rows.length - first); ++i) {
      const ScoreRow<D> row(scoring.rows[rows.residues[first + i]], 0);
      const auto score = hn::Add(row.against(SplitLetters<D>::of(letters[i])),
                                 hn::Set(d, rows.corrections[first + i]));
      running = hn::SaturatedAdd(running, score);
      best = hn::Max(best, running);
    }
  }
  HWY_ALIGN std::int8_t lane_scores[lanes];
  hn::Store(best, d, lane_scores);
  for (std::size_t lane = 0; lane < count; ++lane)
    scores[lane] = static_cast<std::uint8_t>(lane_scores[lane] - INT8_MIN);
  return count;
}
#endif

}  // namespace

void score_all_windows(const Scoring& scoring, const QueryRows& rows, const Residue* residues,
                       std::span<const std::uint32_t> starts, std::uint8_t* scores) {
#if HWY_TARGET != HWY_SCALAR
  while (starts.size() > 1) {
    const std::size_t count =
        score_windows(hn::CappedTag<std::int8_t, 64>(), scoring, rows, residues, starts, scores);
    starts = starts.subspan(count);
    scores += count;
  }
#endif
  for (const std::uint32_t start : starts) {
    *scores++ = static_cast<std::uint8_t>(
        std::min(saturated_score, ungapped_score(scoring, rows, residues + start)));
  }
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {

HWY_EXPORT(score_all_windows);

void ungapped_scores(const Scoring& scoring, const QueryRows& rows, const Residue* residues,
                     std::span<const std::uint32_t> starts, std::uint8_t* scores) {
  HWY_DYNAMIC_DISPATCH(score_all_windows)(scoring, rows, residues, starts, scores);
}

}  // namespace tercet::search
#endif
