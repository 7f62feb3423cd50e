#include "qr/solve/triangular.hpp"

#include <array>
#include <cmath>
#include <limits>

#include "core/random.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// Columns solved by scalar code between two products with the rest.
constexpr Index strip_columns = 8;

/// Solves a diagonal block in registers, with its divisions out of the chain of dependent steps.
template <bool Transposed, class Size>
void substitute_strip(ConstView block, Size size, double* x) {
  const Index count = size;
  std::array<double, strip_columns> rest{};
  std::copy_n(x, count, rest.begin());
#pragma GCC unroll 8
  for (Index turn = 0; turn < count; ++turn) {
    const Index j = Transposed ? turn : count - 1 - turn;
    x[j] = rest[j] *= 1 / block(j, j);
    for (Index i = Transposed ? j + 1 : 0; i < (Transposed ? count : j); ++i) {
      rest[i] -= (Transposed ? block(j, i) : block(i, j)) * rest[j];
    }
  }
}

template <bool Transposed>
void substitute_strip(ConstView upper, Range strip, std::span<double> x) {
  const ConstView block = upper.block(strip, strip);
  strip.size() == strip_columns
      ? substitute_strip<Transposed>(block, std::integral_constant<Index, strip_columns>(),
                                     &x[strip.begin])
      : substitute_strip<Transposed>(block, strip.size(), &x[strip.begin]);
}

void substitute_backward(ConstView upper, std::span<double> x) {
  for (Index end = upper.columns, first = 0; end > 0; end = first) {
    first = (end - 1) / strip_columns * strip_columns;
    substitute_strip<false>(upper, {first, end}, x);
    if (first == 0) break;
    kernels::add_matrix_vector(-1, upper.block({0, first}, {first, end}), &x[first], 1, x.data());
  }
}

void substitute_forward(ConstView upper, std::span<double> x) {
  for (Index first = 0; first < upper.columns; first += strip_columns) {
    const Range strip{first, std::min(upper.columns, first + strip_columns)};
    kernels::add_column_dots(-1, upper.block({0, first}, strip), x.data(), &x[first]);
    substitute_strip<true>(upper, strip, x);
  }
}

/// Whether one rank holds all of R, and it is too small to gain from matrix products.
bool is_small_and_local(const DistributedView& r, View x) {
  return r.grid->all().size() == 1 && x.columns == 1 && r.columns.size <= 128;
}

/// Finishes the rows of x in one diagonal block. `known` is this rank's part of what the rows that
/// are already solved contribute to them.
template <class Substitute>
void solve_block(const DistributedView& r, Range block, Matrix known, View x,
                 const Substitute& substitute) {
  Communicator& ranks = r.grid->all();
  sum_over(ranks, known);
  const int owner = r.grid->rank_at(r.rows.owner(block.begin), r.columns.owner(block.begin));
  Matrix piece(x.row_block(block));
  if (ranks.rank() == owner) {
    add(-1, known, piece);
    for (Index k = 0; k < x.columns; ++k) {
      substitute(r.block(block, block).local, piece.view().column(k));
    }
  }
  broadcast(ranks, piece, block.size(), x.columns, owner);
  copy(piece, x.row_block(block));
}

Range diagonal_block(const DistributedView& r, Index index) {
  return {index * r.rows.block, std::min(r.columns.size, (index + 1) * r.rows.block)};
}

/// Multiplies x by `weights`, scales it to unit length, and returns the length that it had.
double weigh_and_normalise(Matrix& x, const Matrix& weights) {
  for (Index i = 0; i < x.rows(); ++i) x(i, 0) *= weights(i, 0);
  const double length = std::sqrt(kernels::sum_of_squares(x.values()));
  for (double& value : x.values()) value /= length;
  return length;
}

}  // namespace

void solve_upper(const DistributedView& r, View x) {
  if (is_small_and_local(r, x)) return substitute_backward(r.local, x.column(0));
  Matrix sums(r.local.rows, x.columns);
  for (Index index = ceiling_divide(r.columns.size, r.rows.block); index-- > 0;) {
    const Range block = diagonal_block(r, index);
    Matrix known(block.size(), x.columns);
    if (r.rows.owns(block.begin)) copy(sums.view().row_block(r.rows.local(block)), known);
    solve_block(r, block, std::move(known), x, substitute_backward);
    const View above = r.block({0, block.begin}, block).local;
    kernels::add_product(1, above, x.row_block(block), sums.view().row_block({0, above.rows}));
  }
}

void solve_upper_transposed(const DistributedView& r, View x) {
  if (is_small_and_local(r, x)) return substitute_forward(r.local, x.column(0));
  Matrix solved(r.local.rows, x.columns);
  for (Index index = 0; index * r.rows.block < r.columns.size; ++index) {
    const Range block = diagonal_block(r, index);
    const View above = r.block({0, block.begin}, block).local;
    Matrix known(block.size(), x.columns);
    kernels::add_transposed_product(above, solved.view().row_block({0, above.rows}), known);
    solve_block(r, block, std::move(known), x, substitute_forward);
    if (r.rows.owns(block.begin)) {
      copy(x.row_block(block), solved.view().row_block(r.rows.local(block)));
    }
  }
}

Matrix upper_column_norms(const DistributedView& r) {
  Matrix norms(r.columns.size, 1);
  for (Index j = 0; j < r.local.columns; ++j) {
    const Index column = r.columns.global(j);
    norms(column, 0) = kernels::sum_of_squares(r.local.column(j).first(r.rows.local(column + 1)));
  }
  sum_over(r.grid->all(), norms);
  for (double& norm : norms.values()) norm = std::sqrt(norm);
  return norms;
}

double estimate_inverse_norm(const DistributedView& r) {
  // Inverse iteration on D R⁻¹ R⁻ᵀ D, where D holds the columns' lengths.
  constexpr int iterations = 3;
  const Matrix norms = upper_column_norms(r);
  Matrix x(r.columns.size, 1);
  Random random(1);
  for (double& value : x.values()) value = random.uniform(-1, 1);
  double growth = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    for (Index i = 0; i < x.rows(); ++i) x(i, 0) *= norms(i, 0);
    solve_upper_transposed(r, x);
    solve_upper(r, x);
    growth = weigh_and_normalise(x, norms);
  }
  const double estimate =
      std::isfinite(growth) ? std::sqrt(growth) : std::numeric_limits<double>::infinity();
  return r.grid->all().broadcast_value(estimate);
}

}  // namespace tercet::qr
