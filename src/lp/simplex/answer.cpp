#include "lp/simplex/answer.hpp"

#include <numeric>

namespace tercet::lp {
namespace {

std::vector<double> column_values(const ScaledModel& scaled, std::vector<double> by_variable) {
  by_variable.resize(scaled.structurals());
  for (Index j = 0; j < scaled.structurals(); ++j) by_variable[j] *= scaled.unit[j];
  return by_variable;
}

std::vector<double> row_prices(const ScaledModel& scaled, std::span<const double> duals) {
  std::vector<double> prices(scaled.rows());
  for (Index i = 0; i < scaled.rows(); ++i) {
    prices[i] = duals[i] * scaled.cost_unit / scaled.unit[scaled.structurals() + i];
  }
  return prices;
}

void add_primal(const Model& model, const ScaledModel& scaled, const State& state,
                Solution& solution) {
  std::vector<double> values = state.value;
  for (Index i = 0; i < state.rows(); ++i) values[state.basic[i]] = state.row[i].value;
  solution.values = column_values(scaled, std::move(values));
  solution.activities.assign(model.rows(), 0);
  solution.objective = model.offset;
  for (Index j = 0; j < model.columns(); ++j) {
    if (solution.values[j] == 0) continue;
    model.matrix.column(j).add_to(solution.activities, solution.values[j]);
    solution.objective += model.cost[j] * solution.values[j];
  }
}

void add_dual(const Model& model, std::vector<double> duals, Solution& solution) {
  solution.row_duals = std::move(duals);
  for (Index i = 0; i < model.rows(); ++i) {
    if (solution.basis.rows[i] == BasisStatus::basic) solution.row_duals[i] = 0;
  }
  solution.reduced_costs.assign(model.columns(), 0);
  for (Index j = 0; j < model.columns(); ++j) {
    if (solution.basis.columns[j] == BasisStatus::basic) continue;
    solution.reduced_costs[j] = model.cost[j] - model.matrix.column(j).dot(solution.row_duals);
  }
}

}  // namespace

Solution answer(const Model& model, const ScaledModel& scaled, const Pivoting& pivoting,
                RevisedBackend& backend, Status status) {
  Solution solution;
  solution.status = status;
  solution.basis = pivoting.state.basis();
  add_primal(model, scaled, pivoting.state, solution);
  if (status == Status::optimal) {
    add_dual(model, row_prices(scaled, backend.duals(pivoting.state)), solution);
  } else {
    add_dual(model, std::vector<double>(model.rows()), solution);
  }
  if (status == Status::infeasible) {
    solution.ray = row_prices(scaled, backend.duals(pivoting.certificate));
  } else if (status == Status::unbounded) {
    solution.ray = column_values(scaled, pivoting.certificate);
  }
  solution.statistics.iterations = pivoting.iterations;
  solution.statistics.flips = pivoting.flips;
  solution.statistics.factorisations = pivoting.factorisations;
  solution.statistics.factor_entries_estimated = backend.workspace().estimated;
  solution.statistics.factor_entries_used = backend.workspace().used;
  return solution;
}

}  // namespace tercet::lp
