#pragma once

// One thread's dense kernels. Each runs on the best vector target of the processor.

#include "qr/matrix/view.hpp"

namespace tercet::qr::kernels {

/// Zeros of a left factor that a product may skip. They are still stored as zeros.
enum class Shape {
  dense,
  lower,  ///< a(i, j) = 0 for j > i.
};

/// The height of the products' register tile: blocks that are multiples of it waste nothing.
Index tile_rows();

/// c += factor * a b, for an `a` of up to a few hundred columns.
void add_product(double factor, ConstView a, ConstView b, View c, Shape shape = Shape::dense);

/// c += aᵀ b, for an `a` of up to a few hundred columns.
void add_transposed_product(ConstView a, ConstView b, View c, Shape shape = Shape::dense);

/// gram += aᵀ a in the upper triangle. What lies below the diagonal is unspecified afterwards.
void add_gram(ConstView a, View gram);
/// The same, and quicker for up to a few dozen columns, where add_gram() calls it.
void add_narrow_gram(ConstView a, View gram);

/// a = a upper⁻¹ by substitution, so that every row is backward stable.
void solve_right(View a, ConstView upper);

/// What LAPACK's dgeqr2 does, for a matrix that fits in the second-level cache. Also finds the
/// block reflector's Tᵀ, unless that view is empty.
void factor_in_cache(View a, double* tau, View t_transposed = {});

/// y += factor * a x, where x's elements are `step` apart.
void add_matrix_vector(double factor, ConstView a, const double* x, Index step, double* y);

/// y += factor * aᵀ x.
void add_column_dots(double factor, ConstView a, const double* x, double* y);

/// a += factor * x yᵀ.
void add_outer_product(double factor, const double* x, const double* y, View a);

inline double sum_of_squares(std::span<const double> values) {
  double sum = 0;
  add_column_dots(1, {values.data(), std::ssize(values), 1, 0}, values.data(), &sum);
  return sum;
}

/// The largest absolute value, or infinity if any value is not finite.
double largest_magnitude(std::span<const double> values);

/// Sums in twice the working precision: each is high + low.
struct LongSums {
  double* high;
  double* low;
};

/// high + low += value, keeping the rounding error of the addition (Knuth's two-sum).
inline void add_accurately(double value, double& high, double& low) {
  const double sum = high + value;
  const double taken = sum - high;
  low += (high - (sum - taken)) + (value - taken);
  high = sum;
}

/// forward -= a x and backward -= aᵀ r, with no rounding error in the products and little in the
/// sums (Ogita, Rump and Oishi's Dot2), in one pass over `a`.
void subtract_products_accurately(ConstView a, const double* x, const double* r, LongSums forward,
                                  LongSums backward);

}  // namespace tercet::qr::kernels
