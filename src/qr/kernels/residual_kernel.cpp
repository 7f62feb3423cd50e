// Error-free transformations. They rely on the build not contracting products and sums.

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/residual_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

/// a b - product exactly, where `product` is a b rounded.
HWY_INLINE Vector product_error(Vector a, Vector b, Vector product) {
  if constexpr (HWY_NATIVE_FMA) return hn::MulSub(a, b, product);
  const auto upper_half = [](Vector x) HWY_ATTR {  // Veltkamp's split.
    const Vector stretched = hn::Mul(x, hn::Set(kDoubles, 0x1p27 + 1));
    return hn::Sub(stretched, hn::Sub(stretched, x));
  };
  const Vector a_high = upper_half(a);
  const Vector b_high = upper_half(b);
  const Vector a_low = hn::Sub(a, a_high);
  const Vector b_low = hn::Sub(b, b_high);
  const Vector leading = hn::MulAdd(a_high, b_low, hn::MulSub(a_high, b_high, product));
  return hn::MulAdd(a_low, b_low, hn::MulAdd(a_low, b_high, leading));
}

struct LongVector {
  Vector high;
  Vector low;

  /// Knuth's two-sum.
  HWY_INLINE void add(Vector value, Vector error) {
    const Vector sum = hn::Add(high, value);
    const Vector taken = hn::Sub(sum, high);
    const Vector lost = hn::Add(hn::Sub(high, hn::Sub(sum, taken)), hn::Sub(value, taken));
    low = hn::Add(low, hn::Add(lost, error));
    high = sum;
  }

  HWY_INLINE void add_product(Vector a, Vector b) {
    const Vector product = hn::Mul(a, b);
    add(product, product_error(a, b, product));
  }
};

void add_lanes(const LongVector& sums, double& high, double& low) {
  HWY_ALIGN double highs[kLanes];
  hn::Store(sums.high, kDoubles, highs);
  low += hn::GetLane(hn::SumOfLanes(kDoubles, sums.low));
  for (const double value : highs) add_accurately(value, high, low);
}

/// The rows of `a` are a multiple of kLanes.
void subtract_whole_vectors(ConstView a, const double* x, const double* r, LongSums forward,
                            LongSums backward) {
  for (Index j = 0; j < a.columns; ++j) {
    const Vector weight = hn::Set(kDoubles, x[j]);
    LongVector dot{hn::Zero(kDoubles), hn::Zero(kDoubles)};
    for (Index i = 0; i < a.rows; i += kLanes) {
      const Vector entry = hn::Neg(hn::LoadU(kDoubles, &a(i, j)));
      LongVector sum{hn::LoadU(kDoubles, forward.high + i), hn::LoadU(kDoubles, forward.low + i)};
      sum.add_product(entry, weight);
      hn::StoreU(sum.high, kDoubles, forward.high + i);
      hn::StoreU(sum.low, kDoubles, forward.low + i);
      dot.add_product(entry, hn::LoadU(kDoubles, r + i));
    }
    add_lanes(dot, backward.high[j], backward.low[j]);
  }
}

void subtract_accurately(ConstView a, const double* x, const double* r, LongSums forward,
                         LongSums backward) {
  constexpr Index kRowsInCache = 1024;
  const Index whole = a.rows / kLanes * kLanes;
  for (Index top = 0; top < whole; top += kRowsInCache) {
    subtract_whole_vectors(a.row_block({top, std::min(whole, top + kRowsInCache)}), x, r + top,
                           {forward.high + top, forward.low + top}, backward);
  }
  const auto subtract_product = [](double left, double right, LongSums sums, Index at) HWY_ATTR {
    const double product = -left * right;
    add_accurately(product, sums.high[at], sums.low[at]);
    sums.low[at] += hn::GetLane(product_error(hn::Set(kDoubles, -left), hn::Set(kDoubles, right),
                                              hn::Set(kDoubles, product)));
  };
  for (Index j = 0; j < a.columns; ++j) {
    for (Index i = whole; i < a.rows; ++i) {
      subtract_product(a(i, j), x[j], forward, i);
      subtract_product(a(i, j), r[i], backward, j);
    }
  }
}

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(subtract_accurately);

void subtract_products_accurately(ConstView a, const double* x, const double* r, LongSums forward,
                                  LongSums backward) {
  HWY_DYNAMIC_DISPATCH(subtract_accurately)(a, x, r, forward, backward);
}

}  // namespace tercet::qr::kernels
#endif
