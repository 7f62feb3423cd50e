#include <cmath>
#include <utility>

#include "qr/factor/small.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

struct Reflection {
  double tau;
  double beta;
};

/// Overwrites x with v, where v₀ = 1 and (I - tau v vᵀ) x = beta e₀. `tail_squares` is the sum of
/// squares of x without x₀.
Reflection reflect_in_range(View x, double tail_squares) {
  const double alpha = x(0, 0);
  const double beta = -std::copysign(std::sqrt(alpha * alpha + tail_squares), alpha);
  const double scale = 1 / (alpha - beta);
  for (double& value : x.column(0)) value *= scale;
  x(0, 0) = 1;
  return {(beta - alpha) / beta, beta};
}

/// The same for any x. A power of two brings it into the range where squares are safe.
Reflection make_reflector(View x) {
  constexpr double safe_bound = 0x1p450;
  const std::span<double> tail = x.column(0).subspan(1);
  const double squares = kernels::sum_of_squares(tail);
  if (squares > 1 / safe_bound && squares < safe_bound && std::abs(x(0, 0)) < safe_bound) {
    return reflect_in_range(x, squares);
  }
  if (kernels::largest_magnitude(tail) == 0) return {0, std::exchange(x(0, 0), 1)};
  const double largest = kernels::largest_magnitude(x.column(0));
  const int exponent = std::isfinite(largest) ? std::ilogb(largest) : 0;
  for (double& value : x.column(0)) value = std::ldexp(value, -exponent);
  const Reflection scaled = reflect_in_range(x, kernels::sum_of_squares(tail));
  return {scaled.tau, std::ldexp(scaled.beta, exponent)};
}

}  // namespace

PanelFactors factor_unblocked(View panel, Need need) {
  const Index width = panel.columns;
  PanelFactors factors{Matrix(width, width), Matrix(width, width)};
  Matrix t(width, need == Need::whole_t ? width : 0);
  std::vector<double> dots(static_cast<std::size_t>(width));
  for (Index j = 0; j < width; ++j) {
    const auto [tau, beta] = make_reflector(panel.block({j, panel.rows}, {j, j + 1}));
    for (Index i = 0; i < j; ++i) factors.r(i, j) = std::exchange(panel(i, j), 0);
    factors.r(j, j) = beta;
    factors.t_transposed(j, j) = tau;
    if (tau == 0) continue;

    // Taking in a few of v's zeros keeps each load in line with the last step's store.
    const View rest = panel.rows_from(j - std::min(j, (j + 8 - panel.rows % 8) % 8));
    const double* v = &rest(0, j);
    // One pass gives vᵀ times the later columns, for their update, and the earlier ones, for T.
    const Index first = need == Need::whole_t ? 0 : j + 1;
    std::ranges::fill(dots, 0);
    kernels::add_column_dots(-tau, rest.column_block({first, width}), v, dots.data() + first);
    kernels::add_outer_product(1, v, dots.data() + j + 1, rest.column_block({j + 1, width}));
    if (need == Need::tau_only) continue;
    kernels::add_matrix_vector(1, t.view().block({0, j}, {0, j}), dots.data(), 1, &t(0, j));
    t(j, j) = tau;
  }
  if (need == Need::whole_t) transpose(t, factors.t_transposed);
  return factors;
}

}  // namespace tercet::qr
