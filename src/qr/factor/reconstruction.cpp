#include <cmath>
#include <utility>

#include "qr/factor/small.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// One left-looking step: lower(j:, j) -= lower(j:, :j) other(j, :j)ᵀ, and zeros above it.
void eliminate_into_column(View lower, ConstView other, Index j) {
  kernels::add_matrix_vector(-1, lower.block({j, lower.rows}, {0, j}), &other(j, 0), other.stride,
                             &lower(j, j));
  std::ranges::fill(lower.column(j).first(static_cast<std::size_t>(j)), 0);
}

void scale_column(View lower, Index j, double factor) {
  for (Index i = j; i < lower.rows; ++i) lower(i, j) *= factor;
}

/// a = a upper⁻¹ for an upper triangular `a`, in bands of rows that each skip their zeros.
void solve_upper_right(View a, ConstView upper) {
  constexpr Index band_rows = 64;
  for (Index top = 0; top < a.rows; top += band_rows) {
    const Range later{top, a.columns};
    kernels::solve_right(a.block({top, std::min(a.rows, top + band_rows)}, later),
                         upper.block(later, later));
  }
}

}  // namespace

std::optional<Matrix> cholesky(ConstView gram) {
  Matrix lower = transposed(gram);
  for (Index j = 0; j < lower.columns(); ++j) {
    eliminate_into_column(lower, lower, j);
    if (!(lower(j, j) > 0)) return std::nullopt;
    scale_column(lower, j, 1 / std::sqrt(lower(j, j)));
  }
  return transposed(lower);
}

double skewness(ConstView r) {
  // With unit columns the σ² sum to the width, which leaves the Frobenius norm of the inverse.
  Matrix inverse(r.rows, r.rows);
  for (Index j = 0; j < r.columns; ++j) {
    inverse(j, j) = std::sqrt(kernels::sum_of_squares(r.column(j)));
  }
  solve_upper_right(inverse, r);
  return kernels::sum_of_squares(inverse.values()) - static_cast<double>(r.rows);
}

Reconstruction reconstruct(ConstView top, Matrix r) {
  Matrix v(top);
  Matrix u_transposed = transposed(top);
  for (Index j = 0; j < top.columns; ++j) {
    eliminate_into_column(v, u_transposed, j);
    eliminate_into_column(u_transposed, v, j);
    // This sign makes the pivot grow, so that the elimination is stable without row exchanges.
    const double sign = -std::copysign(1.0, u_transposed(j, j));
    for (Index i = j; i < top.columns; ++i) u_transposed(i, j) -= r(j, i) *= sign;
    scale_column(v, j, 1 / u_transposed(j, j));
    v(j, j) = 1;
  }
  // GCC 12 destroys a nested aggregate twice if a later initialiser throws.
  Matrix u = transposed(u_transposed);
  return {std::move(r), std::move(v), transposed(u_transposed)};
}

Matrix transposed_t(const Reconstruction& parts, Need need) {
  // U = -T V₁ᵀ R, so T = -U R⁻¹ V₁⁻ᵀ.
  Matrix t(parts.u.rows(), parts.u.rows());
  if (need == Need::tau_only) {
    for (Index j = 0; j < t.rows(); ++j) t(j, j) = -parts.u(j, j) / parts.r(j, j);
    return t;
  }
  add(-1, parts.u, t);
  solve_upper_right(t, parts.r);
  solve_upper_right(t, transposed(parts.v_top));
  return transposed(t);
}

}  // namespace tercet::qr
