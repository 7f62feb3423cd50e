#include "lp/start/guided.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "lp/factor/factor.hpp"
#include "lp/simplex/dual.hpp"
#include "lp/simplex/optimise.hpp"
#include "lp/simplex/primal.hpp"

namespace tercet::lp {
namespace {

/// A nearly singular basis would turn the estimate's small errors into large infeasibilities.
constexpr double smallest_crossover_pivot = 1e-2;
constexpr double largest_inverse_entry = 1e7;
constexpr int most_chains = 40;
constexpr double accuracy_to_trust_values = 2e-5;
/// Larger than usual, since the columns that the estimate favours all tie at a reduced cost of
/// zero.
constexpr double guided_perturbation = 1e-5;

/// The variables that the estimate has between their bounds, deepest first, and no more than fit.
std::vector<Index> likely_basic(const ScaledModel& model, const Estimate& estimate) {
  const Variables& variables = model.variables;
  std::vector<Index> chosen;
  for (Index i = 0; i < model.rows(); ++i) {
    const Index j = model.structurals() + i;
    if (estimate.duals[i] == 0 && variables.lower[j] < variables.upper[j]) chosen.push_back(j);
  }
  std::vector<std::pair<double, Index>> inside;
  for (Index j = 0; j < model.structurals(); ++j) {
    const double x = estimate.values[j];
    const double depth = std::min(x - variables.lower[j], variables.upper[j] - x);
    if (depth > Estimate::precision * std::abs(x)) inside.emplace_back(-depth, j);
  }
  std::ranges::sort(inside);
  inside.resize(std::min(inside.size(), model.rows() - chosen.size()));
  for (const auto& [depth, j] : inside) chosen.push_back(j);
  return chosen;
}

/// Keeps the likely variables that are well independent, and fills the basis up with logicals.
std::vector<Index> choose_basic(const ScaledModel& model, const Estimate& estimate,
                                Pivoting& pivoting) {
  std::vector<Index> chosen = likely_basic(model, estimate);
  SparseMatrix square;
  square.rows = model.rows();
  for (const Index j : chosen) {
    const SparseView column = model.matrix.column(j);
    for (Index k = 0; k < column.size(); ++k) square.push(column.index[k], column.value[k]);
    square.end_column();
  }
  square.start.resize(model.rows() + 1, square.entries());
  chosen.resize(model.rows());
  std::vector<Index> all(model.rows());
  std::iota(all.begin(), all.end(), 0);
  Factor factor(smallest_crossover_pivot);
  for (const auto [position, row] : factor.factorise(square, all)) {
    chosen[position] = model.structurals() + row;
  }
  pivoting.count_work(factor.work());
  return chosen;
}

struct Largest {
  Index index = 0;
  double size = 0;
};

Largest largest_in(const PackedVector& vector) {
  Largest largest;
  for (Index k = 0; k < vector.count; ++k) {
    const double size = std::abs(vector.value[k]);
    if (size > largest.size) largest = {vector.index[k], size};
  }
  return largest;
}

/// Fair pivots can still multiply, along a chain of columns, to a huge entry of the inverse.
/// Exchanging that entry's column for its row's logical removes it (Schork and Gondzio, 2020).
void break_chains(const ScaledModel& model, std::vector<Index>& basic, Pivoting& pivoting) {
  Factor factor;
  PackedVector line(model.rows());
  Random random(0);
  for (int repairs = 0; repairs < most_chains && pivoting.may_continue_now(); ++repairs) {
    if (basic.empty() || !factor.factorise(model.matrix, basic).empty()) break;
    line.clear();
    for (Index i = 0; i < model.rows(); ++i) line.push(i, random.uniform(-1, 1));
    factor.solve(line.view(), line);
    const Index position = largest_in(line).index;
    factor.solve_leaving(position, line);
    const Largest entry = largest_in(line);
    if (entry.size < largest_inverse_entry) break;
    basic[position] = model.structurals() + entry.index;
  }
  pivoting.count_work(factor.work());
}

/// The work of a pivot at this basis, from a few sample rows of its inverse.
double pivot_work(const ScaledModel& model, std::span<const Index> basic, Pivoting& pivoting) {
  constexpr Index samples = 16;
  Factor factor;
  if (basic.empty() || !factor.factorise(model.matrix, basic).empty()) return 0;
  const std::int64_t before = factor.work();
  const double row_work = 25 + 2.0 * model.matrix.entries() / model.rows();
  double pricing = 0;
  PackedVector row(model.rows());
  for (std::size_t k = 0; k < samples; ++k) {
    factor.solve_leaving(static_cast<Index>(k * basic.size() / samples), row);
    pricing += row_work * row.count;
    factor.solve(row.view(), row);
  }
  pivoting.count_work(factor.work());
  return (2 * static_cast<double>(factor.work() - before) + pricing) / samples;
}

Basis basis_near(const ScaledModel& model, const Estimate& estimate,
                 std::span<const Index> chosen) {
  const auto side = [](bool upper) {
    return upper ? BasisStatus::at_upper : BasisStatus::at_lower;
  };
  Basis basis;
  for (Index j = 0; j < model.structurals(); ++j) {
    const double x = estimate.values[j];
    basis.columns.push_back(side(model.variables.upper[j] - x < x - model.variables.lower[j]));
  }
  for (const double dual : estimate.duals) basis.rows.push_back(side(dual < 0));
  for (const Index j : chosen) {
    const Index i = j - model.structurals();
    (i < 0 ? basis.columns[j] : basis.rows[i]) = BasisStatus::basic;
  }
  return basis;
}

/// Where the optimum is not unique, more columns are inside their bounds than fit the basis.
/// Moving even the small ones to a bound would lose the estimate's feasibility, so they stay for
/// the primal simplex to push.
void keep_surplus_inside(const Estimate& estimate, State& state) {
  for (const Index j : state.nonbasic) {
    if (j >= state.structurals()) continue;
    const double x = estimate.values[j];
    if (std::abs(x - state.value[j]) > Estimate::precision * std::abs(x)) state.value[j] = x;
  }
  state.index_nonbasic();
}

/// A rough basis is sparser than the optimal one, so only very cheap pivots are taken at their
/// word.
double patience_for(double steps_per_pivot) {
  return steps_per_pivot < 0.1 ? 1 : std::min(5 + 5 * steps_per_pivot, 25.0);
}

}  // namespace

std::vector<double> start_from_estimate(const ScaledModel& model, FirstOrder& first_order,
                                        Pivoting& pivoting) {
  const Estimate& estimate = first_order.estimate();
  first_order.run(1);
  if (pivoting.stop()) return {};
  std::vector<Index> basic = choose_basic(model, estimate, pivoting);
  const double steps_per_pivot =
      pivot_work(model, basic, pivoting) / static_cast<double>(first_order.step_work());
  if (first_order.run(patience_for(steps_per_pivot))) {
    basic = choose_basic(model, estimate, pivoting);
  }
  break_chains(model, basic, pivoting);
  pivoting.state.set_basis(basis_near(model, estimate, basic));
  if (first_order.accuracy() < accuracy_to_trust_values)
    keep_surplus_inside(estimate, pivoting.state);
  return estimate.duals;
}

Status optimise_guided(const ScaledModel& model, std::span<const double> duals,
                       Pivoting& pivoting) {
  if (const std::optional<Status> stop = pivoting.stop()) return *stop;
  State& state = pivoting.state;
  std::vector<double> residuals(model.rows());
  std::ranges::transform(state.basic, residuals.begin(), [&](Index j) {
    return duals.empty() ? 0 : model.variables.cost[j] - model.matrix.column(j).dot(duals);
  });
  DualSimplex dual(pivoting, guided_perturbation);
  dual.start_from(residuals);
  const Tolerances tolerances = pivoting.tolerances;
  const Status status = dual.run();
  // An estimate that has diverged leaves huge values, so nothing concluded with it is trusted.
  pivoting.tolerances = tolerances;
  if (status != Status::optimal) return clean_up(pivoting, Status::failed);
  // The estimate's errors became shifts of the costs, so the primal simplex has real work left.
  const Status polished = PrimalSimplex(pivoting, PrimalSimplex::usual_perturbation).run();
  return clean_up(pivoting, polished == Status::infeasible ? Status::failed : polished);
}

}  // namespace tercet::lp
