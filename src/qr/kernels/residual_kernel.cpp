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
    const Vector stretched = hn::Mul(x, hn::Set(doubles, 0x1p27 + 1));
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
  HWY_ALIGN double highs[lanes];
  hn::Store(sums.high, doubles, highs);
  low += hn::GetLane(hn::SumOfLanes(doubles, sums.low));
  for (const double value : highs) add_accurately(value, high, low);
}

/// The rows of `a` are a multiple of lanes.
void subtract_whole_vectors(ConstView a, const double* x, const double* r, LongSums forward,
                            LongSums backward) {
  for (Index j = 0; j < a.columns; ++j) {
    const Vector weight = hn::Set(doubles, x[j]);
    LongVector dot{hn::Zero(doubles), hn::Zero(doubles)};
    for (Index i = 0; i < a.rows; i += lanes) {
      const Vector entry = hn::Neg(hn::LoadU(doubles, &a(i, j)));
      LongVector sum{hn::LoadU(doubles, forward.high + i), hn::LoadU(doubles, forward.low + i)};
      sum.add_product(entry, weight);
      hn::StoreU(sum.high, doubles, forward.high + i);
      hn::StoreU(sum.low, doubles, forward.low + i);
      dot.add_product(entry, hn::LoadU(doubles, r + i));
    }
    add_lanes(dot, backward.high[j], backward.low[j]);
  }
}

void subtract_accurately(ConstView a, const double* x, const double* r, LongSums forward,
                         LongSums backward) {
  constexpr Index rows_in_cache = 1024;
  const Index whole = a.rows / lanes * lanes;
  for (Index top = 0; top < whole; top += rows_in_cache) {
    subtract_whole_vectors(a.row_block({top, std::min(whole, top + rows_in_cache)}), x, r + top,
                           {forward.high + top, forward.low + top}, backward);
  }
  const auto subtract_product = [](double left, double right, LongSums sums, Index at) HWY_ATTR {
    const double product = -left * right;
    add_accurately(product, sums.high[at], sums.low[at]);
    sums.low[at] += hn::GetLane(
        product_error(hn::Set(doubles, -left), hn::Set(doubles, right), hn::Set(doubles, product)));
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
