#include "qr/solve/tall_system.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "qr/factor/orthogonal.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/matrix/for_columns.hpp"
#include "qr/restart/restart.hpp"
#include "qr/solve/pivoting.hpp"
#include "qr/solve/triangular.hpp"

namespace tercet::qr {
namespace {

constexpr double machine_epsilon = std::numeric_limits<double>::epsilon();

int exponent_of(double value) { return value == 0 ? 0 : std::ilogb(value); }

/// Multiplies by a power of two, which is exact, and may be more than a double can hold.
void shift(std::span<double> values, int exponent) {
  const double first = std::ldexp(1, exponent / 2);
  const double second = std::ldexp(1, exponent - exponent / 2);
  for (double& value : values) value = value * first * second;
}

/// Collective. Each column's largest absolute value over the ranks that share its rows.
std::vector<double> largest_of_columns(ConstView vectors, Communicator& ranks) {
  std::vector<double> largest(vectors.columns);
  for (Index k = 0; k < vectors.columns; ++k) {
    largest[k] = kernels::largest_magnitude(vectors.column(k));
  }
  ranks.allreduce(largest, Reduction::max);
  return largest;
}

/// Collective. The largest change to any vector, relative to that vector.
double relative_change(ConstView change, ConstView vectors, Communicator& ranks) {
  const std::vector<double> largest = largest_of_columns(vectors, ranks);
  const std::vector<double> changes = largest_of_columns(change, ranks);
  double worst = 0;
  for (Index k = 0; k < vectors.columns; ++k) {
    if (changes[k] > 0) worst = std::max(worst, changes[k] / largest[k]);
  }
  return worst;
}

}  // namespace

TallSystem::TallSystem(DistributedMatrix a, std::optional<double> rcond,
                       const SolveSettings& settings, Backend& backend)
    : settings_(settings),
      backend_(backend),
      restart_(rcond ? settings.restart : nullptr),
      threads_(settings.factorisation.threads),
      a_(std::move(a)),
      basis_(a_.columns().size) {
  std::iota(basis_.begin(), basis_.end(), 0);
  scale_columns();
  const auto saved_basis =
      restart_ != nullptr ? restart_->keep(Restart::Part::basis) : std::nullopt;
  const bool is_settled = saved_basis && !saved_basis->empty();
  if (is_settled) basis_.assign(saved_basis->begin(), saved_basis->end());
  factor_basis();
  if (!rcond || is_settled) return;
  // No pivot is less than the least singular value, so most matrices need no pivoting.
  constexpr double margin_of_estimate = 30;
  const bool is_full = condition_ * margin_of_estimate * *rcond < 1;
  if (!is_full) choose_basis(*rcond);
  if (restart_ != nullptr) restart_->note(Restart::Part::basis, {basis_.begin(), basis_.end()});
  if (!is_full) factor_basis();
}

void TallSystem::choose_basis(double rcond) {
  if (a_.rows().size >= 8 * rank()) {
    triangle_ = a_.zeros(rank(), rank());
    copy(r().local, triangle_->local());
    keep_upper(triangle_->view());
  }
  basis_ = independent_columns(r(), exponents_, rcond, backend_, threads_);
}

void TallSystem::scale_columns() {
  const Matrix largest =
      reduce_columns(a_.view(), Reduction::max, threads_, kernels::largest_magnitude);
  for (const double value : largest.values()) exponents_.push_back(exponent_of(value));
  for_columns(a_.local(), threads_,
              [&](Index j) { shift(a_.local().column(j), -exponents_[a_.columns().global(j)]); });
}

void TallSystem::factor_basis() {
  factors_ = {};
  factors_ = rank() == a_.columns().size ? a_.clone(threads_) : a_.select_columns(basis_);
  const Plan plan = make_plan(factors_.view(), settings_.factorisation);
  qr_ = restart_ != nullptr
            ? restart_->factor(factors_.view(), plan, backend_, Use::apply_q, settings_.monitor)
            : factor(factors_.view(), plan, backend_, Use::apply_q, settings_.monitor);
  condition_ = estimate_inverse_norm(r());
}

Index TallSystem::batch_size() const {
  // Refinement keeps several tall vectors for each system; they should stay small beside A.
  constexpr Index small_entries = Index{1} << 18;
  const Index fitting = small_entries / std::max<Index>(1, a_.rows().size);
  return std::clamp<Index>(std::max(a_.columns().size / a_.columns().parts / 32, fitting), 1, 192);
}

Matrix TallSystem::least_squares(Matrix b, bool refine) {
  const std::vector<double> largest = largest_of_columns(b, a_.grid().all());
  for (Index k = 0; k < b.columns(); ++k) shift(b.view().column(k), -exponent_of(largest[k]));
  Matrix x =
      solve_for(&Augmented::flat, {std::move(b), Matrix(rank(), std::ssize(largest))}, refine);
  for (Index k = 0; k < x.columns(); ++k) {
    for (Index i = 0; i < rank(); ++i) {
      x(i, k) = std::ldexp(x(i, k), exponent_of(largest[k]) - exponents_[basis_[i]]);
    }
  }
  return x;
}

Matrix TallSystem::minimum_norm(Matrix c, bool refine) {
  std::vector<int> shifts(c.columns(), std::numeric_limits<double>::min_exponent * 3);
  for (Index k = 0; k < c.columns(); ++k) {
    for (Index i = 0; i < rank(); ++i) {
      if (c(i, k) == 0 || !std::isfinite(c(i, k))) continue;
      shifts[k] = std::max(shifts[k], std::ilogb(c(i, k)) - exponents_[basis_[i]]);
    }
    for (Index i = 0; i < rank(); ++i) {
      c(i, k) = std::ldexp(c(i, k), -exponents_[basis_[i]] - shifts[k]);
    }
  }
  Matrix s =
      solve_for(&Augmented::tall, {Matrix(a_.local().rows, c.columns()), std::move(c)}, refine);
  for (Index k = 0; k < s.columns(); ++k) shift(s.view().column(k), shifts[k]);
  return s;
}

DistributedMatrix TallSystem::dependencies() {
  DistributedMatrix z_transposed = a_.zeros(a_.columns().size, rank());
  const auto set_row = [&](Index row, std::span<const double> values) {
    keep_mine({values.data(), 1, rank(), 1},
              z_transposed.view().block({row, row + 1}, {0, rank()}));
  };
  std::vector<Index> others;
  for (Index j = 0; j < a_.columns().size; ++j) {
    if (!std::ranges::binary_search(basis_, j)) others.push_back(j);
  }
  for (Index i = 0; i < rank(); ++i) {
    fill(z_transposed.view().block({basis_[i], basis_[i] + 1}, {i, i + 1}).local, 1);
  }
  // Rounding errors in Z weigh on the solution in the ratio of the columns' scales.
  const auto [least, most] = std::ranges::minmax(exponents_);
  const bool refine = settings_.refine && (most - least > 10 || others.size() <= 16);
  std::optional<TallSystem> short_system;
  if (triangle_ && !refine) {
    short_system.emplace(triangle_->select_columns(basis_), std::nullopt, settings_, backend_);
  }
  // Unrefined, a third of the columns at a time fits in the room that they left in the factors.
  const Index roomy =
      std::min<Index>(ceiling_divide(std::ssize(others), 3 * a_.columns().parts), 384);
  const auto step = static_cast<std::size_t>(std::max(batch_size(), refine ? 1 : roomy));
  for (std::span<const Index> left = others; !left.empty();) {
    const auto batch = left.first(std::min(left.size(), step));
    const Matrix z = short_system ? weights_from_r(batch, *short_system) : weights(batch, refine);
    for (Index k = 0; k < z.columns(); ++k) set_row(batch[k], z.view().column(k));
    left = left.subspan(batch.size());
  }
  return z_transposed;
}

Matrix TallSystem::weights(std::span<const Index> others, bool refine) {
  Matrix columns = shared_columns(a_.view(), others);
  for (Index k = 0; k < columns.columns(); ++k) {
    shift(columns.view().column(k), exponents_[others[k]]);
  }
  return least_squares(std::move(columns), refine);
}

Matrix TallSystem::weights_from_r(std::span<const Index> others, TallSystem& basis_in_r) const {
  Matrix z = basis_in_r.least_squares(shared_columns(triangle_->view(), others), false);
  for (Index k = 0; k < z.columns(); ++k) {
    for (Index i = 0; i < rank(); ++i) {
      z(i, k) = std::ldexp(z(i, k), exponents_[others[k]] - exponents_[basis_[i]]);
    }
  }
  return z;
}

/// With A₁ = Q [R; 0] and Qᵀ b = [d₁; d₂]: h = R⁻ᵀ c, x = R⁻¹ (d₁ - h) and Qᵀ s = [h; d₂].
Augmented TallSystem::solve(Augmented right_side) {
  Matrix d = std::move(right_side.tall);
  Matrix h = std::move(right_side.flat);
  const Axis top = a_.rows().slice({0, rank()});
  const View d_top = d.view().row_block({0, top.local_size()});
  solve_upper_transposed(r(), h);
  apply_q_to_vectors(*qr_, Apply::q_transposed, d, backend_);
  Matrix x = all_rows(d_top, top, a_.grid().down());
  add(-1, h, x);
  solve_upper(r(), x);
  copy(my_rows(h, top), d_top);
  return {std::move(d), std::move(x)};
}

void TallSystem::recover_tall(Augmented& solution) {
  apply_q_to_vectors(*qr_, Apply::q, solution.tall, backend_);
}

/// Björck's refinement, which corrects s with x and so converges however large the residual.
Matrix TallSystem::solve_for(Wanted wanted, Augmented right_side, bool refine) {
  constexpr int most_steps = 12;
  // A step shrinks the error by at least ε times the condition squared.
  const double small_change = std::max(machine_epsilon, 1e-9 / (condition_ * condition_));
  Augmented solution = solve(refine ? right_side : std::exchange(right_side, {}));
  if (refine || wanted == &Augmented::tall) recover_tall(solution);
  double previous = std::numeric_limits<double>::infinity();
  for (int step = 1; refine && step <= most_steps; ++step) {
    Augmented correction =
        solve(accurate_residual(a_.view(), basis_, right_side, solution, threads_));
    if (wanted == &Augmented::tall) recover_tall(correction);
    const double change = relative_change(correction.*wanted, solution.*wanted, a_.grid().all());
    if (change > previous) break;
    add(1, correction.*wanted, solution.*wanted);
    refinement_steps_ = std::max(refinement_steps_, step);
    if (change <= small_change) break;
    if (wanted == &Augmented::flat) recover_tall(correction);
    const Wanted other = wanted == &Augmented::flat ? &Augmented::tall : &Augmented::flat;
    add(1, correction.*other, solution.*other);
    previous = change;
  }
  return std::move(solution.*wanted);
}

}  // namespace tercet::qr
