#include "tercet/lp.hpp"

#include <algorithm>
#include <cmath>

#include "cuda/host/lp_backend.hpp"
#include "lp/read/read_problem.hpp"
#include "lp/solve.hpp"
#include "mpi/api/call.hpp"

namespace tercet::api {
namespace {

void check_sizes(const LinearProgram& given) {
  const std::size_t columns = given.cost.size();
  if (given.column_lower.size() != columns || given.column_upper.size() != columns ||
      given.row_lower.size() != given.row_upper.size()) {
    throw InputError("every row and column needs a lower and an upper bound");
  }
  const auto& start = given.column_start;
  if (start.size() != columns + 1 || start.front() != 0 || !std::ranges::is_sorted(start) ||
      start.back() != std::ssize(given.entry_row) ||
      start.back() != std::ssize(given.entry_value)) {
    throw InputError("column_start must have {} items that rise from 0 to the number of entries",
                     columns + 1);
  }
}

/// Names the rows or columns by their numbers, for the solver's messages.
lp::NameList checked_lines(const char* kind, std::span<const double> lower,
                           std::span<const double> upper) {
  lp::NameList names;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    const bool can_hold = lower[i] < lp::infinity && upper[i] > -lp::infinity;
    if (!can_hold) throw InputError("{} {} has the bounds {} and {}", kind, i, lower[i], upper[i]);
    names.push_back(std::to_string(i));
  }
  return names;
}

lp::SparseMatrix checked_matrix(const LinearProgram& given) {
  lp::SparseMatrix matrix;
  matrix.rows = static_cast<lp::Index>(given.row_lower.size());
  std::vector<lp::Index> last_column(matrix.rows, -1);
  for (lp::Index j = 0; j < std::ssize(given.cost); ++j) {
    if (!std::isfinite(given.cost[j])) throw InputError("column {} costs {}", j, given.cost[j]);
    for (lp::Index k = given.column_start[j]; k < given.column_start[j + 1]; ++k) {
      const lp::Index row = given.entry_row[k];
      const double value = given.entry_value[k];
      if (row < 0 || row >= matrix.rows) throw InputError("column {}: there is no row {}", j, row);
      if (last_column[row] == j) throw InputError("column {} has row {} twice", j, row);
      if (!std::isfinite(value)) throw InputError("column {} has {} in row {}", j, value, row);
      last_column[row] = j;
      if (value != 0) matrix.push(row, value);
    }
    matrix.end_column();
  }
  return matrix;
}

lp::Problem problem_of(const LinearProgram& given) {
  check_sizes(given);
  lp::Problem problem;
  problem.row_names = checked_lines("row", given.row_lower, given.row_upper);
  problem.column_names = checked_lines("column", given.column_lower, given.column_upper);
  problem.model.matrix = checked_matrix(given);
  problem.model.cost = given.cost;
  problem.model.column_lower = given.column_lower;
  problem.model.column_upper = given.column_upper;
  problem.model.row_lower = given.row_lower;
  problem.model.row_upper = given.row_upper;
  if (given.maximise) problem.set_sense(lp::Sense::maximise);
  return problem;
}

LpAnswer solved(lp::Problem problem, Communicator& ranks, Share& share) {
  lp::Devices devices = gpu::lp_devices(share.gpus, ranks);
  lp::SolveOptions options;
  options.simplex.threads = share.threads;
  options.simplex.devices = &devices;
  lp::Solution solution = lp::solve(problem, options, ranks).solution;
  if (solution.status == lp::Status::infeasible) return {LpStatus::infeasible};
  if (solution.status == lp::Status::unbounded) return {LpStatus::unbounded};
  for (double& dual : solution.row_duals) dual = problem.in_own_sense(dual);
  for (double& cost : solution.reduced_costs) cost = problem.in_own_sense(cost);
  return {LpStatus::optimal, problem.in_own_sense(solution.objective), std::move(solution.values),
          std::move(solution.row_duals), std::move(solution.reduced_costs)};
}

}  // namespace

LpAnswer solve_lp(MPI_Comm ranks, const LinearProgram& model, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    lp::Problem problem;
    agreed(group, [&] { problem = problem_of(model); });
    return solved(std::move(problem), group, share);
  });
}

LpAnswer solve_lp(MPI_Comm ranks, const std::string& model_file, Hardware hardware) {
  return call(ranks, hardware, [&](Communicator& group, Share& share) {
    lp::Problem problem = lp::read_problem(model_file, {group, share.threads});
    problem.require_continuous(model_file, "tercet lp --relax");
    return solved(std::move(problem), group, share);
  });
}

}  // namespace tercet::api
