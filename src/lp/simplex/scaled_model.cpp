#include "lp/simplex/scaled_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace tercet::lp {
namespace {

/// The smallest and largest magnitude in a row or column.
struct Spread {
  void include(double magnitude) {
    least = std::min(least, magnitude);
    greatest = std::max(greatest, magnitude);
  }
  [[nodiscard]] double centring_factor() const {
    return greatest > 0 ? 1 / (std::sqrt(least) * std::sqrt(greatest)) : 1;
  }

  double least = infinity;
  double greatest = 0;
};

double nearest_power_of_two(double factor) {
  constexpr std::uint64_t exponent = 0x7ffULL << 52;
  const double bounded = std::clamp(factor, 0x1p-60, 0x1p60) * std::numbers::sqrt2;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(bounded) & exponent);
}

Spread spread_of(SparseView column, std::span<const double> row_factor) {
  Spread spread;
  for (Index k = 0; k < column.size(); ++k) {
    spread.include(std::abs(column.value[k]) * row_factor[column.index[k]]);
  }
  return spread;
}

/// Geometric scaling of columns and rows in turn, for as long as it narrows the entries' range.
std::vector<double> row_factors(const SparseMatrix& matrix) {
  constexpr int most_passes = 6;
  std::vector<double> factor(matrix.rows, 1);
  std::vector<Spread> rows(matrix.rows);
  double previous = infinity;
  for (int pass = 0; pass < most_passes; ++pass) {
    std::ranges::fill(rows, Spread{});
    double widest = 1;
    for (Index j = 0; j < matrix.columns(); ++j) {
      const SparseView column = matrix.column(j);
      const Spread spread = spread_of(column, factor);
      const double centring = pass == 0 ? 1 : spread.centring_factor();
      widest = std::max(widest, spread.greatest / spread.least);
      for (Index k = 0; k < column.size(); ++k) {
        rows[column.index[k]].include(std::abs(column.value[k]) * centring);
      }
    }
    if (widest > 0.7 * previous) break;
    previous = widest;
    std::ranges::transform(rows, factor.begin(), &Spread::centring_factor);
  }
  std::ranges::transform(factor, factor.begin(), nearest_power_of_two);
  return factor;
}

bool is_well_scaled(const SparseMatrix& matrix) {
  constexpr double bound = 4;
  return std::ranges::all_of(matrix.value, [](double entry) {
    return std::abs(entry) >= 1 / bound && std::abs(entry) <= bound;
  });
}

/// Brings the geometric mean of the nonzero costs near one, so that the dual tolerance and the
/// perturbation mean the same on every model.
double typical_cost(std::span<const double> costs) {
  std::int64_t exponents = 0;
  std::int64_t count = 0;
  for (const double cost : costs) {
    if (cost == 0) continue;
    exponents += static_cast<int>(std::bit_cast<std::uint64_t>(std::abs(cost)) >> 52) - 1023;
    ++count;
  }
  return count == 0 ? 1 : std::ldexp(1.0, static_cast<int>(exponents / count));
}

std::vector<double> joined(std::span<const double> columns, std::span<const double> rows) {
  std::vector<double> both(columns.size() + rows.size());
  std::ranges::copy(rows, std::ranges::copy(columns, both.begin()).out);
  return both;
}

SparseMatrix with_logicals(const SparseMatrix& matrix) {
  SparseMatrix result;
  result.rows = matrix.rows;
  result.start.reserve(matrix.start.size() + matrix.rows);
  result.index.reserve(matrix.index.size() + matrix.rows);
  result.value.reserve(matrix.value.size() + matrix.rows);
  result.start.assign(matrix.start.begin(), matrix.start.end());
  result.index.assign(matrix.index.begin(), matrix.index.end());
  result.value.assign(matrix.value.begin(), matrix.value.end());
  for (Index i = 0; i < matrix.rows; ++i) {
    result.push(i, -1);
    result.end_column();
  }
  return result;
}

/// Scales the rows, and then each column to a largest entry near one.
void scale_matrix(const SparseMatrix& unscaled, ScaledModel& scaled) {
  const std::vector<double> factor = row_factors(unscaled);
  for (Index j = 0; j < unscaled.columns(); ++j) {
    const Spread spread = spread_of(unscaled.column(j), factor);
    if (spread.greatest > 0) scaled.unit[j] = nearest_power_of_two(1 / spread.greatest);
    for (Index k = unscaled.start[j]; k < unscaled.start[j + 1]; ++k) {
      scaled.matrix.value[k] *= scaled.unit[j] * factor[unscaled.index[k]];
    }
  }
  for (Index i = 0; i < unscaled.rows; ++i) scaled.unit[unscaled.columns() + i] = 1 / factor[i];
}

}  // namespace

ScaledModel::ScaledModel(const Model& model)
    : matrix(with_logicals(model.matrix)),
      variables{joined(model.cost, std::vector<double>(model.rows())),
                joined(model.column_lower, model.row_lower),
                joined(model.column_upper, model.row_upper)},
      unit(variables.size(), 1) {
  if (!is_well_scaled(model.matrix)) scale_matrix(model.matrix, *this);
  for (Index j = 0; j < variables.size(); ++j) {
    variables.cost[j] *= unit[j];
    variables.lower[j] /= unit[j];
    variables.upper[j] /= unit[j];
  }
  cost_unit = typical_cost(variables.cost);
  for (double& cost : variables.cost) cost /= cost_unit;
}

}  // namespace tercet::lp
