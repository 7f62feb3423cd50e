#include "lp/factor/dense_core.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/factor/dense_core_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace core_kernels {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, DenseCore::padding>;
constexpr Index panel = DenseCore::panel;

/// Forward substitution with one panel, whose diagonal block is at `l`, on `length` rows of each of
/// `Sides` vectors that lie `gap` apart.
template <int Sides>
HWY_INLINE void apply_panel(const double* HWY_RESTRICT l, std::ptrdiff_t stride, Index length,
                            double* HWY_RESTRICT x, std::ptrdiff_t gap) {
  const Tag d;
  hn::Vec<Tag> solved[Sides][panel];
  bool any = false;
  for (int side = 0; side < Sides; ++side) {
    double* const head = x + side * gap;
    for (Index j = 0; j < panel; ++j) {
      for (Index k = 0; k < j; ++k) head[j] -= l[k * stride + j] * head[k];
      solved[side][j] = hn::Set(d, head[j]);
      any |= head[j] != 0;
    }
  }
  if (!any) return;
  for (std::ptrdiff_t i = panel; i < length; i += hn::Lanes(d)) {
    hn::Vec<Tag> column[panel];
    for (Index j = 0; j < panel; ++j) column[j] = hn::LoadU(d, l + j * stride + i);
    for (int side = 0; side < Sides; ++side) {
      auto rest = hn::LoadU(d, x + side * gap + i);
      for (Index j = 0; j < panel; ++j) rest = hn::NegMulAdd(column[j], solved[side][j], rest);
      hn::StoreU(rest, d, x + side * gap + i);
    }
  }
}

/// Back substitution with the transpose of one panel.
template <int Sides>
HWY_INLINE void apply_transposed_panel(const double* HWY_RESTRICT l, std::ptrdiff_t stride,
                                       Index length, double* HWY_RESTRICT x, std::ptrdiff_t gap) {
  const Tag d;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  hn::Vec<Tag> sum[Sides][panel];
  for (auto& side : sum) {
    for (auto& entry : side) entry = hn::Zero(d);
  }
  // Upwards, so that the entries that the previous panel has just stored are needed last.
  for (std::ptrdiff_t i = (length - panel + lanes - 1) / lanes * lanes - lanes + panel; i >= panel;
       i -= lanes) {
    for (int side = 0; side < Sides; ++side) {
      const auto known = hn::LoadU(d, x + side * gap + i);
      for (Index j = 0; j < panel; ++j) {
        sum[side][j] = hn::MulAdd(hn::LoadU(d, l + j * stride + i), known, sum[side][j]);
      }
    }
  }
  for (int side = 0; side < Sides; ++side) {
    double* const head = x + side * gap;
    for (Index j = panel - 1; j >= 0; --j) {
      head[j] -= hn::GetLane(hn::SumOfLanes(d, sum[side][j]));
      for (Index k = panel - 1; k > j; --k) head[j] -= l[j * stride + k] * head[k];
    }
  }
}

template <int Sides>
void solve(std::span<const DenseTriangle::Panel> panels, const double* entries, double* x,
           std::ptrdiff_t gap, bool forward) {
  const auto count = static_cast<Index>(panels.size());
  for (Index k = 0; k < count; ++k) {
    const Index p = forward ? k : count - 1 - k;
    const double* const l = entries + panels[p].offset;
    double* const head = x + std::ptrdiff_t{p} * panel;
    if (forward) {
      apply_panel<Sides>(l, panels[p].stride, (count - p) * panel, head, gap);
    } else {
      apply_transposed_panel<Sides>(l, panels[p].stride, (count - p) * panel, head, gap);
    }
  }
}

/// Pivots on column j, and eliminates it from the rest of its panel.
void eliminate_column(DenseCore& core, Index j, Index order, double smallest_pivot) {
  double* const column = &core.at(0, j);
  Index best = j;
  double largest = 0;
  for (Index i = j; i < core.size; ++i) {
    if (std::abs(column[i]) > largest) {
      largest = std::abs(column[i]);
      best = i;
    }
  }
  if (largest < smallest_pivot) {
    core.dependent.push_back(j);
    std::fill(column + j, column + order, 0.0);
    column[j] = 1;
    return;
  }
  if (best != j) {
    std::swap(core.row[j], core.row[best]);
    for (Index k = 0; k < core.size; ++k) std::swap(core.at(j, k), core.at(best, k));
  }
  const double inverse = 1 / column[j];
  for (Index i = j + 1; i < order; ++i) column[i] *= inverse;
  for (Index k = j + 1; k % panel != 0; ++k) {
    double* const other = &core.at(0, k);
    const double factor = other[j];
    for (Index i = j + 1; i < order; ++i) other[i] -= factor * column[i];
  }
}

}  // namespace core_kernels

void factorise_dense_core(DenseCore& core, double smallest_pivot) {
  constexpr Index panel = DenseCore::panel;
  const Index order = (core.size + panel - 1) / panel * panel;
  for (Index first = 0; first < core.size; first += panel) {
    for (Index j = first; j < std::min(first + panel, core.size); ++j) {
      core_kernels::eliminate_column(core, j, order, smallest_pivot);
    }
    for (Index j = first + panel; j < order; j += 2) {
      core_kernels::apply_panel<2>(&core.at(first, first), core.stride, order - first,
                                   &core.at(first, j), core.stride);
    }
  }
}

void solve_dense_triangle(std::span<const DenseTriangle::Panel> panels, const double* entries,
                          double* x, std::ptrdiff_t gap, int sides, bool forward) {
  (sides == 1 ? core_kernels::solve<1> : core_kernels::solve<2>)(panels, entries, x, gap, forward);
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(factorise_dense_core);
HWY_EXPORT(solve_dense_triangle);

namespace {
Index whole_panels(Index size) {
  return (size + DenseCore::panel - 1) / DenseCore::panel * DenseCore::panel;
}
}  // namespace

void DenseCore::reset(Index order) {
  size = order;
  stride = whole_panels(order) + padding;
  entries.assign(stride * whole_panels(order), 0.0);
  row.resize(order);
  std::iota(row.begin(), row.end(), 0);
  dependent.clear();
}

void DenseCore::factorise(double smallest_pivot) {
  HWY_DYNAMIC_DISPATCH(factorise_dense_core)(*this, smallest_pivot);
}

double& DenseTriangle::at(Index i, Index j) {
  const Index within = j % DenseCore::panel;
  const Panel& panel = panels_[j / DenseCore::panel];
  return entries_[panel.offset + within * panel.stride + i - (j - within)];
}

void DenseTriangle::assign(const DenseCore& core, Index first, bool upper) {
  first_ = first;
  size_ = core.size;
  panels_.clear();
  std::ptrdiff_t total = 0;
  for (Index j = 0; j < size_; j += DenseCore::panel) {
    panels_.push_back({total, whole_panels(size_) - j + DenseCore::padding - DenseCore::panel});
    total += DenseCore::panel * panels_.back().stride;
  }
  entries_.assign(total, 0.0);
  sides_.assign(2 * core.stride, 0.0);
  for (Index j = 0; j < size_; ++j) {
    if (upper) {
      const double inverse = 1 / core.at(j, j);
      for (Index i = 0; i < j; ++i) at(j, i) = core.at(i, j) * inverse;
    } else {
      const double* const column = &core.entries[j * core.stride];
      std::copy(column + j + 1, column + size_, &at(j, j) + 1);
    }
  }
}

void DenseTriangle::retire(Index slot) {
  if (slot < first() || slot >= last()) return;
  const Index k = slot - first_;
  for (Index j = 0; j < k; ++j) at(k, j) = 0;
  std::fill_n(&at(k, k), size_ - k, 0.0);
}

std::int64_t DenseTriangle::solve(double* x, int sides, bool forward) const {
  double* const ours = x + std::ptrdiff_t{first_} * sides;
  const std::ptrdiff_t gap = std::ssize(sides_) / 2;
  for (int side = 0; side < sides; ++side) {
    for (Index i = 0; i < size_; ++i) sides_[side * gap + i] = ours[i * sides + side];
  }
  HWY_DYNAMIC_DISPATCH(solve_dense_triangle)
  (panels_, entries_.data(), sides_.data(), gap, sides, forward);
  for (int side = 0; side < sides; ++side) {
    for (Index i = 0; i < size_; ++i) ours[i * sides + side] = sides_[side * gap + i];
  }
  return std::ssize(entries_) * (2 + sides) / 10 + std::int64_t{12} * size_;
}

}  // namespace tercet::lp
#endif
