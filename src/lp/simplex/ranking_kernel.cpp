#include "lp/simplex/ranking.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/simplex/ranking_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace ranking_kernels {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, 16>;

/// `count` is a multiple of 32.
HWY_INLINE float maximum(const float* merits, std::size_t count) {
  const Tag d;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  for (std::size_t k = 0; k < count; k += 2 * hn::Lanes(d)) {
    even = hn::Max(even, hn::LoadU(d, merits + k));
    odd = hn::Max(odd, hn::LoadU(d, merits + k + hn::Lanes(d)));
  }
  return hn::GetLane(hn::MaxOfLanes(d, hn::Max(even, odd)));
}

HWY_INLINE Index find(const float* merits, std::size_t count, float wanted) {
  const Tag d;
  for (std::size_t k = 0; k < count; k += hn::Lanes(d)) {
    const auto lane = hn::FindFirstTrue(d, hn::Eq(hn::LoadU(d, merits + k), hn::Set(d, wanted)));
    if (lane >= 0) return static_cast<Index>(k + lane);
  }
  return 0;
}

}  // namespace ranking_kernels

void refresh_all_blocks(std::span<const float> merits, float* maxima) {
  for (std::size_t k = 0; k < merits.size(); k += Ranking::block) {
    maxima[k / Ranking::block] = ranking_kernels::maximum(&merits[k], Ranking::block);
  }
}

void refresh_some_blocks(const float* merits, std::span<const Index> changed, float* maxima) {
  for (const std::size_t index : changed) {
    const std::size_t block = index / Ranking::block;
    maxima[block] = ranking_kernels::maximum(merits + block * Ranking::block, Ranking::block);
  }
}

Index find_best_merit(const float* merits, std::span<const float> maxima) {
  const float best = ranking_kernels::maximum(maxima.data(), maxima.size());
  if (!(best > 0)) return -1;
  const Index first = Ranking::block * ranking_kernels::find(maxima.data(), maxima.size(), best);
  return first + ranking_kernels::find(merits + first, Ranking::block, best);
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(refresh_all_blocks);
HWY_EXPORT(refresh_some_blocks);
HWY_EXPORT(find_best_merit);

void Ranking::reset(Index size) {
  const std::size_t blocks = size / block + 1;
  merits_.assign(blocks * block, 0);
  maxima_.assign((blocks + 31) / 32 * 32, 0);
}

void Ranking::refresh() { HWY_DYNAMIC_DISPATCH(refresh_all_blocks)(merits_, maxima_.data()); }

void Ranking::refresh(std::span<const Index> changed) {
  if (changed.size() * block > merits_.size()) return refresh();
  HWY_DYNAMIC_DISPATCH(refresh_some_blocks)(merits_.data(), changed, maxima_.data());
}

Index Ranking::best() const {
  return HWY_DYNAMIC_DISPATCH(find_best_merit)(merits_.data(), maxima_);
}

}  // namespace tercet::lp
#endif
