// Householder QR a column at a time, for a matrix that fits in the cache. It works on a copy whose
// columns are whole aligned vectors, so that every load lines up with the last step's store.

#include <cmath>

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/scratch.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/householder_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

constexpr int columns_a_group = 6;

/// A column from the vector that holds its diagonal entry down.
struct Pivot {
  double* x;
  Index length;
  Index diagonal;  ///< Less than `lanes`.

  HWY_INLINE auto above(Index extra = 0) const {
    return hn::FirstN(doubles, static_cast<std::size_t>(diagonal + extra));
  }
};

HWY_INLINE double squares_below(const Pivot& pivot) {
  const Vector head = hn::IfThenZeroElse(pivot.above(1), hn::Load(doubles, pivot.x));
  Vector sum = hn::Mul(head, head);
  Vector other = hn::Zero(doubles);
  for (Index i = lanes; i < pivot.length; i += lanes) {
    const Vector values = hn::Load(doubles, pivot.x + i);
    other = std::exchange(sum, hn::MulAdd(values, values, other));
  }
  return hn::GetLane(hn::SumOfLanes(doubles, hn::Add(sum, other)));
}

/// Finds (I - tau v vᵀ) x = beta e, and returns tau. Leaves beta and v in x, as LAPACK does.
HWY_INLINE double reflect_in_range(const Pivot& pivot, double squares, double* v) {
  const double alpha = pivot.x[pivot.diagonal];
  const double beta = -std::copysign(std::sqrt(alpha * alpha + squares), alpha);
  const Vector scale = hn::Set(doubles, 1 / (alpha - beta));
  const Vector head = hn::Load(doubles, pivot.x);
  const auto with_diagonal = [&](double value) HWY_ATTR {
    return hn::IfThenElse(pivot.above(1), hn::Set(doubles, value), hn::Mul(head, scale));
  };
  hn::Store(hn::IfThenZeroElse(pivot.above(), with_diagonal(1)), doubles, v);
  hn::Store(hn::IfThenElse(pivot.above(), head, with_diagonal(beta)), doubles, pivot.x);
  for (Index i = lanes; i < pivot.length; i += lanes) {
    const Vector scaled = hn::Mul(hn::Load(doubles, pivot.x + i), scale);
    hn::Store(scaled, doubles, pivot.x + i);
    hn::Store(scaled, doubles, v + i);
  }
  return (beta - alpha) / beta;
}

/// The same for any x. A power of two brings it into the range where squares are safe.
HWY_INLINE double make_reflector(const Pivot& pivot, double* v) {
  constexpr double safe_bound = 0x1p450;
  const std::span x(pivot.x + pivot.diagonal, pivot.x + pivot.length);
  const double squares = squares_below(pivot);
  if (squares > 1 / safe_bound && squares < safe_bound && std::abs(x[0]) < safe_bound) {
    return reflect_in_range(pivot, squares, v);
  }
  if (largest_magnitude(x.subspan(1)) == 0) return 0;
  const double largest = largest_magnitude(x);
  const int exponent = std::isfinite(largest) ? std::ilogb(largest) : 0;
  for (double& value : x) value = std::ldexp(value, -exponent);
  const double tau = reflect_in_range(pivot, squares_below(pivot), v);
  x[0] = std::ldexp(x[0], exponent);
  return tau;
}

/// Calls body(first column, weights) for groups of columns, with -tau vᵀ a in the weights' lanes.
template <class Body>
HWY_INLINE void for_weights(const double* v, double tau, const View& a, const Body& body) {
  for (Index first = 0, count = 0; first < a.columns; first += count) {
    count = strip_width(a.columns - first, columns_a_group);
    with_constant<columns_a_group>(count, [&](auto columns) HWY_ATTR {
      Vector weights[columns];
      for (Vector& weight : weights) weight = hn::Zero(doubles);
      for (Index i = 0; i < a.rows; i += lanes) {
        for_constants<1, columns>([&](int, int j) HWY_ATTR {
          weights[j] =
              hn::MulAdd(hn::Load(doubles, v + i), hn::Load(doubles, &a(i, first + j)), weights[j]);
        });
      }
      for_constants<1, columns>([&](int, int j) HWY_ATTR {
        weights[j] = hn::Mul(hn::SumOfLanes(doubles, weights[j]), hn::Set(doubles, -tau));
      });
      body(first, columns, weights);
    });
  }
}

HWY_INLINE void apply_reflector(const double* v, double tau, const View a) {
  for_weights(v, tau, a, [&](Index first, auto columns, const Vector* weights) HWY_ATTR {
    for (Index i = 0; i < a.rows; i += lanes) {
      const Vector along = hn::Load(doubles, v + i);
      for_constants<1, columns>([&](int, int j) HWY_ATTR {
        double* place = &a(i, first + j);
        hn::Store(hn::MulAdd(along, weights[j], hn::Load(doubles, place)), doubles, place);
      });
    }
  });
}

/// T's column for v, above the diagonal: -tau T (earlier vectors)ᵀ v.
HWY_INLINE void extend_t(const double* v, double tau, const View earlier, const View t) {
  double* column = &t(0, earlier.columns);
  for_weights(v, tau, earlier, [&](Index first, auto columns, const Vector* weights) HWY_ATTR {
    for (Index i = 0; i < first + columns; i += lanes) {
      Vector sum = hn::Load(doubles, column + i);
      for_constants<1, columns>([&](int, int j) HWY_ATTR {
        sum = hn::MulAdd(hn::Load(doubles, &t(i, first + j)), weights[j], sum);
      });
      hn::Store(sum, doubles, column + i);
    }
  });
}

void copy_padded(ConstView from, View to) {
  for (Index j = 0; j < from.columns; ++j) {
    hn::Store(hn::Zero(doubles), doubles, &to(to.rows - lanes, j));
    std::ranges::copy(from.column(j), &to(0, j));
  }
}

void householder(View a, double* tau, View t_transposed) {
  const Index height = round_up(a.rows, lanes);
  const Index stride = height % 128 == 0 ? height + lanes : height;  // Spreads the cache sets.
  const Index t_height = round_up(t_transposed.rows, lanes);
  double* v = scratch(stride * (a.columns + 1) + t_height * t_transposed.columns);
  const View work{v + stride, height, a.columns, stride};
  const View t{work.data + stride * a.columns, t_height, t_transposed.columns, t_height};
  copy_padded(a, work);
  std::fill_n(t.data, t.rows * t.columns, 0);
  for (Index j = 0; j < std::min(a.rows, a.columns); ++j) {
    const View rest = work.rows_from(j / lanes * lanes);
    tau[j] = make_reflector({&rest(0, j), rest.rows, j % lanes}, v);
    if (tau[j] == 0) continue;
    apply_reflector(v, tau[j], rest.column_block({j + 1, a.columns}));
    if (t.empty()) continue;
    extend_t(v, tau[j], rest.column_block({0, j}), t);
    t(j, j) = tau[j];
  }
  copy(work.row_block({0, a.rows}), a);
  transpose(t.row_block({0, t.columns}), t_transposed);
}

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(householder);

void factor_in_cache(View a, double* tau, View t_transposed) {
  if (!a.empty()) HWY_DYNAMIC_DISPATCH(householder)(a, tau, t_transposed);
}

}  // namespace tercet::qr::kernels
#endif
