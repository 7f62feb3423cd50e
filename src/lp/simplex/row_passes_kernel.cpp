#include "lp/simplex/row_passes.hpp"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lp/simplex/row_passes_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

#include "lp/simplex/merit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::lp::HWY_NAMESPACE {
namespace row_kernels {
namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::CappedTag<double, 8>;
using Single = hn::CappedTag<double, 1>;

/// Calls body(tag, j) to cover the row's nonzeros: one lane at a time for a list or a remainder.
template <class Body>
HWY_INLINE void for_each_vector(const PivotRow& row, Positions owned, const Body& body) {
  if (row.listed) {
    for (const Index j : row.nonzeros()) body(Single(), j);
    return;
  }
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(Wide()));
  std::ptrdiff_t j = owned.first;
  for (; j + lanes <= owned.last; j += lanes) body(Wide(), j);
  for (; j < owned.last; ++j) body(Single(), j);
}

HWY_NOINLINE void add_breakpoints(const State& state, const PivotRow& row, std::ptrdiff_t first,
                                  unsigned lanes, double sign, Breakpoints& breakpoints) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const auto j = static_cast<Index>(first + std::countr_zero(lanes));
    const Index side = row.value[j] > 0 ? 1 : -1;
    breakpoints.add(j, side, sign * side * state.reduced[j], std::abs(row.value[j]),
                    state.direction[j] == 0 ? infinity : state.range(state.nonbasic[j]));
  }
}

}  // namespace row_kernels

void collect_row_breakpoints(const State& state, const PivotRow& row, Positions owned, double sign,
                             double smallest, Breakpoints& breakpoints) {
  namespace hn = hwy::HWY_NAMESPACE;
  const double* const alpha = row.value.data();
  const double* const direction = state.direction.data();
  const double* const reduced = state.reduced.data();
  double limit = breakpoints.limit();
  row_kernels::for_each_vector(row, owned, [&](auto d, std::ptrdiff_t j) HWY_ATTR {
    const auto rate = hn::Mul(hn::Set(d, sign), hn::LoadU(d, alpha + j));
    const auto size = hn::Abs(rate);
    const auto slack = hn::Xor(hn::LoadU(d, reduced + j), hn::Xor(rate, size));
    const auto may_move = hn::Ge(hn::Mul(rate, hn::LoadU(d, direction + j)), hn::Zero(d));
    const auto in_reach = hn::Le(slack, hn::Mul(hn::Set(d, limit), size));
    const auto found = hn::And(hn::And(may_move, in_reach), hn::Gt(size, hn::Set(d, smallest)));
    std::uint8_t bits[8];
    hn::StoreMaskBits(d, found, bits);
    if (HWY_LIKELY(bits[0] == 0)) return;
    row_kernels::add_breakpoints(state, row, j, bits[0], sign, breakpoints);
    limit = breakpoints.limit();
  });
}

void subtract_pivot_row(State& state, const PivotRow& row, Positions owned, double step) {
  namespace hn = hwy::HWY_NAMESPACE;
  const double* const alpha = row.value.data();
  double* const reduced = state.reduced.data();
  row_kernels::for_each_vector(row, owned, [=](auto d, std::ptrdiff_t j) HWY_ATTR {
    const auto old = hn::LoadU(d, reduced + j);
    hn::StoreU(hn::NegMulAdd(hn::Set(d, step), hn::LoadU(d, alpha + j), old), d, reduced + j);
  });
}

void update_primal_merits(State& state, const PivotRow& row, Positions owned,
                          const double* products, PrimalUpdate update, float* merits) {
  namespace hn = hwy::HWY_NAMESPACE;
  const double* const alphas = row.value.data();
  const double* const directions = state.direction.data();
  double* const reduced = state.reduced.data();
  double* const weights = state.column_weight.data();
  row_kernels::for_each_vector(row, owned, [=](auto d, std::ptrdiff_t j) HWY_ATTR {
    const auto alpha = hn::LoadU(d, alphas + j);
    const auto cost = hn::NegMulAdd(hn::Set(d, update.dual_step), alpha, hn::LoadU(d, reduced + j));
    hn::StoreU(cost, d, reduced + j);

    const auto ratio = hn::Mul(alpha, hn::Set(d, update.inverse_pivot));
    const auto product = hn::LoadU(d, products + j);
    const auto change =
        hn::MulSub(ratio, hn::Set(d, update.entering_weight), hn::Add(product, product));
    const auto weight = hn::Max(hn::MulAdd(ratio, change, hn::LoadU(d, weights + j)),
                                hn::Set(d, least_edge_weight));
    hn::StoreU(weight, d, weights + j);

    const auto attracts = hn::And(hn::Le(hn::Mul(cost, hn::LoadU(d, directions + j)), hn::Zero(d)),
                                  hn::Gt(hn::Abs(cost), hn::Set(d, update.tolerance)));
    store_merits(d, attracts, cost, weight, merits + j);
  });
}

}  // namespace tercet::lp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::lp {

HWY_EXPORT(collect_row_breakpoints);
HWY_EXPORT(subtract_pivot_row);
HWY_EXPORT(update_primal_merits);

void collect_breakpoints(const State& state, const PivotRow& row, Positions owned, double sign,
                         double smallest, Breakpoints& breakpoints) {
  HWY_DYNAMIC_DISPATCH(collect_row_breakpoints)(state, row, owned, sign, smallest, breakpoints);
}

void update_reduced_costs(State& state, const PivotRow& row, Positions owned, double step) {
  if (step != 0) HWY_DYNAMIC_DISPATCH(subtract_pivot_row)(state, row, owned, step);
}

void update_primal_pricing(State& state, const PivotRow& row, Positions owned,
                           std::span<const double> products, const PrimalUpdate& update,
                           Ranking& ranking) {
  HWY_DYNAMIC_DISPATCH(update_primal_merits)
  (state, row, owned, products.data(), update, ranking.merits());
  row.listed ? ranking.refresh(row.nonzeros()) : ranking.refresh();
}

}  // namespace tercet::lp
#endif
