// Products of a matrix and a vector, a few columns to each pass over the vector. A column's last
// vector of elements overlaps the one before, with the repeated lanes masked out.

#include <cmath>
#include <limits>

#include "qr/kernels/kernels.hpp"
#include "qr/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/kernels/vectors_kernel.cpp"
#include <hwy/foreach_target.h>

#include "qr/kernels/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tercet::qr::kernels::HWY_NAMESPACE {

constexpr int columns_a_pass = 8;

/// Calls body(row, keep) to cover `rows` rows, where keep(fresh, old) is `fresh` in the lanes
/// that no earlier call covered.
template <class Body>
HWY_INLINE void for_vectors(Index rows, const Body& body) {
  Index i = 0;
  for (; i + lanes <= rows; i += lanes)
    body(i, [](Vector fresh, Vector) HWY_ATTR { return fresh; });
  if (i == rows) return;
  const auto repeated = hn::FirstN(doubles, static_cast<std::size_t>(i + lanes - rows));
  body(rows - lanes,
       [&](Vector fresh, Vector old) HWY_ATTR { return hn::IfThenElse(repeated, old, fresh); });
}

/// Calls body(first, count) for groups of columns, with `count` a compile-time constant.
template <class Body>
HWY_INLINE void for_column_groups(Index columns, const Body& body) {
  for (Index j = 0; j < columns; j += columns_a_pass) {
    with_constant<columns_a_pass>(columns - j, [&](auto count) HWY_ATTR { body(j, count); });
  }
}

template <int Columns>
HWY_INLINE void add_columns(ConstView a, const Vector (&weights)[Columns], double* y) {
  for_vectors(a.rows, [&](Index i, const auto& keep) HWY_ATTR {
    const Vector old = hn::LoadU(doubles, y + i);
    Vector sum = hn::Mul(hn::LoadU(doubles, &a(i, 0)), weights[0]);
#pragma GCC unroll 8
    for (int j = 1; j < Columns; ++j) {
      sum = hn::MulAdd(hn::LoadU(doubles, &a(i, j)), weights[j], sum);
    }
    hn::StoreU(keep(hn::Add(old, sum), old), doubles, y + i);
  });
}

void matrix_vector(double factor, ConstView a, const double* x, Index step, double* y) {
  if (a.rows < lanes) {
    for (Index i = 0; i < a.rows; ++i) {
      double sum = 0;
      for (Index j = 0; j < a.columns; ++j) sum += a(i, j) * x[j * step];
      y[i] += factor * sum;
    }
    return;
  }
  for_column_groups(a.columns, [&](Index first, auto count) HWY_ATTR {
    Vector weights[count];
    for (int j = 0; j < count; ++j) weights[j] = hn::Set(doubles, factor * x[(first + j) * step]);
    add_columns(a.column_block({first, first + count}), weights, y);
  });
}

template <int Columns>
HWY_INLINE void add_dots(double factor, ConstView a, const double* x, double* y) {
  Vector sums[Columns];
  for (Vector& sum : sums) sum = hn::Zero(doubles);
  for_vectors(a.rows, [&](Index i, const auto& keep) HWY_ATTR {
    const Vector weight = keep(hn::LoadU(doubles, x + i), hn::Zero(doubles));
#pragma GCC unroll 8
    for (int j = 0; j < Columns; ++j) {
      sums[j] = hn::MulAdd(hn::LoadU(doubles, &a(i, j)), weight, sums[j]);
    }
  });
#pragma GCC unroll 8
  for (int j = 0; j < Columns; ++j) y[j] += factor * hn::GetLane(hn::SumOfLanes(doubles, sums[j]));
}

void column_dots(double factor, ConstView a, const double* x, double* y) {
  constexpr Index rows_a_sum = 4096;  // Keeps x in the cache and rounding errors from piling up.
  for (Index top = 0; top < a.rows; top += rows_a_sum) {
    const ConstView chunk = a.row_block({top, std::min(a.rows, top + rows_a_sum)});
    if (chunk.rows < lanes) {
      for (Index j = 0; j < a.columns; ++j) {
        for (Index i = top; i < a.rows; ++i) y[j] += factor * a(i, j) * x[i];
      }
      return;
    }
    for_column_groups(a.columns, [&](Index first, auto count) HWY_ATTR {
      add_dots<count>(factor, chunk.column_block({first, first + count}), x + top, y + first);
    });
  }
}

template <int Columns>
HWY_INLINE void add_multiples(const double* x, const Vector (&weights)[Columns], View a) {
  for_vectors(a.rows, [&](Index i, const auto& keep) HWY_ATTR {
    const Vector along = hn::LoadU(doubles, x + i);
#pragma GCC unroll 8
    for (int j = 0; j < Columns; ++j) {
      const Vector old = hn::LoadU(doubles, &a(i, j));
      hn::StoreU(keep(hn::MulAdd(along, weights[j], old), old), doubles, &a(i, j));
    }
  });
}

void outer_product(double factor, const double* x, const double* y, View a) {
  if (a.rows < lanes) {
    for (Index j = 0; j < a.columns; ++j) {
      for (Index i = 0; i < a.rows; ++i) a(i, j) += x[i] * (factor * y[j]);
    }
    return;
  }
  for_column_groups(a.columns, [&](Index first, auto count) HWY_ATTR {
    Vector weights[count];
    for (int j = 0; j < count; ++j) weights[j] = hn::Set(doubles, factor * y[first + j]);
    add_multiples(x, weights, a.column_block({first, first + count}));
  });
}

double magnitude(const double* values, Index count) {
  // x * 0 is zero unless x is infinite or NaN, which a maximum might drop.
  Vector largest = hn::Zero(doubles);
  Vector poison = hn::Zero(doubles);
  const auto take = [&](Vector some) HWY_ATTR {
    largest = hn::Max(largest, hn::Abs(some));
    poison = hn::Add(poison, hn::Mul(some, hn::Zero(doubles)));
  };
  Index i = 0;
  for (; i + lanes <= count; i += lanes) take(hn::LoadU(doubles, values + i));
  for (; i < count; ++i) take(hn::Set(doubles, values[i]));
  return hn::GetLane(hn::SumOfLanes(doubles, poison)) == 0
             ? hn::GetLane(hn::MaxOfLanes(doubles, largest))
             : std::numeric_limits<double>::infinity();
}

}  // namespace tercet::qr::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tercet::qr::kernels {

HWY_EXPORT(matrix_vector);
HWY_EXPORT(column_dots);
HWY_EXPORT(outer_product);
HWY_EXPORT(magnitude);

void add_matrix_vector(double factor, ConstView a, const double* x, Index step, double* y) {
  HWY_DYNAMIC_DISPATCH(matrix_vector)(factor, a, x, step, y);
}

void add_column_dots(double factor, ConstView a, const double* x, double* y) {
  HWY_DYNAMIC_DISPATCH(column_dots)(factor, a, x, y);
}

void add_outer_product(double factor, const double* x, const double* y, View a) {
  HWY_DYNAMIC_DISPATCH(outer_product)(factor, x, y, a);
}

double largest_magnitude(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(magnitude)(values.data(), std::ssize(values));
}

}  // namespace tercet::qr::kernels
#endif
