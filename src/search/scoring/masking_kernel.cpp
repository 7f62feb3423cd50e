#include <algorithm>
#include <bit>
#include <vector>

#include "search/scoring/masking.hpp"
#include "search/scoring/scoring.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/scoring/masking_kernel.cpp"
#include <hwy/foreach_target.h>

#include "search/scoring/score_lookup-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::search::HWY_NAMESPACE {

/// Bit b is set if the period `longest_repeat_period` - b reaches the threshold; one period a lane.
std::uint64_t repeat_periods(const Scoring& scoring, const Residue* protein, std::size_t length) {
  using D = hn::CappedTag<std::int8_t, longest_repeat_period>;
  const D d;
  const auto zero = hn::Set(d, INT8_MIN);  // saturation then keeps scores from going negative
  std::uint64_t periods = 0;
  for (std::size_t back = longest_repeat_period; back > 0; back -= hn::Lanes(d)) {
    const auto* earlier = reinterpret_cast<const std::int8_t*>(protein - back);
    auto running = zero;
    auto best = zero;
    for (std::size_t i = 0; i < length; ++i) {
      const ScoreRow<D> row(scoring.rows[protein[i]], 0);
      running =
          hn::SaturatedAdd(running, row.against(SplitLetters<D>::of(hn::LoadU(d, earlier + i))));
      best = hn::Max(best, running);
    }
    periods |=
        bits_of(d, hn::Gt(best, hn::Set(d, static_cast<std::int8_t>(INT8_MIN + repeat_score - 1))))
        << (longest_repeat_period - back);
  }
  return periods;
}

}  // namespace tercet::search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::search {
namespace {

HWY_EXPORT(repeat_periods);

void mask_period(const Scoring& scoring, std::span<Residue> protein, std::size_t period) {
  int running = 0;
  int peak = repeat_score - 1;
  std::size_t unmasked = period;  // the first residue of this run that is not yet masked
  for (std::size_t i = period; i < protein.size(); ++i) {
    running += scoring.score(protein[i], protein[i - period]);
    if (running > peak) {
      peak = running;
      for (; unmasked <= i; ++unmasked) protein[unmasked] |= masked_flag;
    } else if (running <= std::max(0, peak - repeat_score)) {
      // A long repeat's credit must not carry the mask over ordinary sequence to the next one.
      running = 0;
      peak = repeat_score - 1;
      unmasked = i + 1;
    }
  }
}

}  // namespace

void mask_repeats(std::span<Residue> protein) {
  const Scoring& scoring = blosum62();
  std::uint64_t periods =
      HWY_DYNAMIC_DISPATCH(repeat_periods)(scoring, protein.data(), protein.size());
  for (; periods != 0; periods &= periods - 1) {
    mask_period(scoring, protein, longest_repeat_period - std::countr_zero(periods));
  }
}

}  // namespace tercet::search
#endif
