#include "lp/start/sliced_matrix.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

static_assert(std::endian::native == std::endian::little);

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/start/sliced_matrix_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, SlicedMatrix::width>;

/// Plain loads, with the indices read in pairs, are twice as fast as AMD's gather instruction.
HWY_INLINE hn::Vec<Tag> gathered(const float* HWY_RESTRICT base, const Index* index) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  if constexpr (lanes == 1) return hn::Set(Tag(), base[*index]);
  float entries[lanes];
  for (std::size_t lane = 0; lane + 1 < lanes; lane += 2) {
    std::uint64_t pair = 0;
    std::memcpy(&pair, index + lane, sizeof pair);
    entries[lane] = base[static_cast<std::uint32_t>(pair)];
    entries[lane + 1] = base[pair >> 32];
  }
  return hn::LoadU(Tag(), entries);
}

/// Moves each line's point to advance(line, point, its inner product with `other`).
template <class Advance>
HWY_INLINE double step_side(SaddleSide& side, const float* HWY_RESTRICT other, SaddleStep step,
                            const Advance& advance) {
  const Tag d;
  constexpr std::size_t width = SlicedMatrix::width;
  constexpr std::size_t lanes = hn::MaxLanes(d);
  const std::size_t* const start = side.matrix.start.data();
  const Index* const index = side.matrix.index.data();
  const float* const value = side.matrix.value.data();
  float* const points = side.point.data();
  float* const reflections = side.reflected.data();
  const float* const anchors = side.anchor.data();
  const std::size_t slices = side.point.size() / width;
  double distance = 0;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    hn::Vec<Tag> sum[width / lanes];
    for (auto& part : sum) part = hn::Zero(d);
    for (std::size_t k = start[slice], end = start[slice + 1]; k < end; k += width) {
      for (std::size_t part = 0; part < width / lanes; ++part) {
        sum[part] = hn::MulAdd(hn::LoadU(d, value + k + part * lanes),
                               gathered(other, index + k + part * lanes), sum[part]);
      }
    }
    for (std::size_t part = 0; part < width / lanes; ++part) {
      const std::size_t line = slice * width + part * lanes;
      const auto point = hn::LoadU(d, points + line);
      const auto stepped = advance(line, point, sum[part]);
      const auto change = hn::Sub(stepped, point);
      const auto reflected = hn::Add(stepped, change);
      const auto to_anchor = hn::Sub(hn::LoadU(d, anchors + line), reflected);
      hn::StoreU(reflected, d, reflections + line);
      hn::StoreU(hn::MulAdd(hn::Set(d, step.anchor_weight), to_anchor, reflected), d,
                 points + line);
      if (!step.measured) continue;
      hn::StoreU(stepped, d, &side.stepped[line]);
      distance += hn::GetLane(hn::SumOfLanes(d, hn::Mul(change, change)));
    }
  }
  return distance;
}

double step_columns(SaddleSide& columns, const SaddleSide& rows, SaddleStep step) {
  const Tag d;
  const float* const cost = columns.cost.data();
  const float* const lower = columns.lower.data();
  const float* const upper = columns.upper.data();
  return step_side(
      columns, rows.point.data(), step, [=](std::size_t j, auto x, auto price) HWY_ATTR {
        const auto moved =
            hn::MulAdd(hn::Set(d, step.size), hn::Sub(price, hn::LoadU(d, cost + j)), x);
        return hn::Min(hn::Max(moved, hn::LoadU(d, lower + j)), hn::LoadU(d, upper + j));
      });
}

double step_rows(SaddleSide& rows, const SaddleSide& columns, SaddleStep step) {
  const Tag d;
  const float* const lower = rows.lower.data();
  const float* const upper = rows.upper.data();
  return step_side(
      rows, columns.reflected.data(), step, [=](std::size_t i, auto y, auto activity) HWY_ATTR {
        const auto size = hn::Set(d, step.size);
        const auto at_lower = hn::MulAdd(size, hn::Sub(hn::LoadU(d, lower + i), activity), y);
        const auto at_upper = hn::MulAdd(size, hn::Sub(hn::LoadU(d, upper + i), activity), y);
        return hn::Add(hn::Max(at_lower, hn::Zero(d)), hn::Min(at_upper, hn::Zero(d)));
      });
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(step_columns);
HWY_EXPORT(step_rows);

void SlicedMatrix::shape(std::span<const Index> lengths) {
  start.assign(1, 0);
  for (std::size_t line = 0; line < lengths.size(); line += width) {
    start.push_back(start.back() + static_cast<std::size_t>(lengths[line]) * width);
  }
  index.assign(start.back(), 0);
  value.assign(start.back(), 0);
}

double primal_step(SaddleSide& columns, const SaddleSide& rows, SaddleStep step) {
  return HWY_DYNAMIC_DISPATCH(step_columns)(columns, rows, step);
}

double dual_step(SaddleSide& rows, const SaddleSide& columns, SaddleStep step) {
  return HWY_DYNAMIC_DISPATCH(step_rows)(rows, columns, step);
}

}  // namespace tercet::lp
#endif
