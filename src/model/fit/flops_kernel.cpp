#include "model/fit/machine_rates.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/fit/flops_kernel.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tercet::model::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

double multiply_add() {
  constexpr int steps = 1 << 19;
  constexpr int chains = 12;  // enough to hide the latency on two pipes
  const hn::CappedTag<double, 8> d;
  volatile double opaque = 0.5;
  const auto half = hn::Set(d, opaque);
  hn::Vec<decltype(d)> sums[chains];
  for (auto& sum : sums) sum = hn::Set(d, opaque);
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
  for (const auto& sum : sums) opaque = hn::GetLane(hn::SumOfLanes(d, sum));
  return 2.0 * steps * chains * hn::Lanes(d);
}

}  // namespace tercet::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::model {

HWY_EXPORT(multiply_add);
double spend_flops() { return HWY_DYNAMIC_DISPATCH(multiply_add)(); }

}  // namespace tercet::model
#endif
