#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tercet/common.hpp"

namespace tercet::api {

/// Optimises cost' x subject to row_lower <= A x <= row_upper, column_lower <= x <= column_upper.
/// A missing bound is an infinity. Every rank gives the whole model.
struct LinearProgram {
  bool maximise = false;
  std::vector<double> cost;
  std::vector<double> column_lower;
  std::vector<double> column_upper;
  std::vector<double> row_lower;
  std::vector<double> row_upper;
  /// Column j of A is the entries from column_start[j] up to column_start[j + 1].
  std::vector<std::int32_t> column_start;
  std::vector<std::int32_t> entry_row;
  std::vector<double> entry_value;
};

enum class LpStatus { optimal, infeasible, unbounded };

/// Checked against the model, and the same on every rank.
struct LpAnswer {
  LpStatus status;
  /// If optimal. A dual is the objective's rate of change with its row's bound.
  double objective = 0;
  std::vector<double> values = {};
  std::vector<double> row_duals = {};
  std::vector<double> reduced_costs = {};
};

TERCET_API LpAnswer solve_lp(MPI_Comm ranks, const LinearProgram& model, Hardware hardware = {});

/// As `tercet lp`: MPS or CPLEX LP, plain or compressed. Integer variables are refused.
TERCET_API LpAnswer solve_lp(MPI_Comm ranks, const std::string& model_file, Hardware hardware = {});

}  // namespace tercet::api
