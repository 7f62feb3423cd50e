#include "lp/dense/dense_model.hpp"

#include <cmath>
#include <numeric>

#include "core/stage_timer.hpp"

namespace tercet::lp::dense {
namespace {

constexpr int most_rebalancing_passes = 6;

double inverse_root(double mean_square) { return mean_square > 0 ? 1 / std::sqrt(mean_square) : 1; }

bool lists_all_in_order(SparseView column, Index rows) {
  Index misplaced = column.size() ^ rows;
  for (Index k = 0; k < column.size(); ++k) misplaced |= column.index[k] ^ k;
  return misplaced == 0;
}

}  // namespace

double typical_magnitude(std::span<const double> numbers) {
  double logs = 0;
  double count = 0;
  for (const double number : numbers) {
    if (!std::isnormal(number)) continue;
    logs += std::logb(number) + 0.5;
    ++count;
  }
  return count > 0 ? std::exp2(logs / count) : 0;
}

DenseModel::DenseModel(const Model& original, Positions own, Communicator& ranks, int threads)
    : unit(original.columns() + original.rows()),
      original_(original),
      own_(own),
      ranks_(ranks),
      singles_(kernels().singles),
      own_columns_(own.size()),
      entries_(rows(), own.size()),
      column_factor_(own.size(), 1),
      is_full_(own.size()),
      by_row_(rows(), 1),
      passes_(rows(), threads) {
  const StageTimer timer("dense scaling");
  std::iota(own_columns_.begin(), own_columns_.end(), own.first);
  by_row_.cleared(0);
  load_entries();
  for (int pass = 0; pass < most_rebalancing_passes && rebalance();) ++pass;
  scale_variables();
}

/// Each column is normalised before it is rounded, so that no square overflows.
void DenseModel::load_entries() {
  const auto dot = kernels().doubles.dot;
  set_row_factors(passes_.sum(own_.size(), [&](Index j, float* squares) {
    const SparseView column = original_.matrix.column(own_.first + j);
    const double* const values = column.value.data();
    const double factor = unit[own_.first + j] =
        inverse_root(dot(values, values, column.size()) / rows());
    float* const target = entries_.cleared(j);
    is_full_[j] = lists_all_in_order(column, rows()) ? 1 : 0;
    if (is_full_[j] != 0) {
      for (Index i = 0; i < column.size(); ++i) target[i] = static_cast<float>(values[i] * factor);
    } else {
      for (Index k = 0; k < column.size(); ++k)
        target[column.index[k]] = static_cast<float>(values[k] * factor);
    }
    singles_.add_squares(1, target, squares, padded());
  }));
}

void DenseModel::set_row_factors(std::vector<double> squares) {
  sum_alike(squares, ranks_);
  for (double& sum : squares) sum = std::min(inverse_root(sum / columns()), 1e15);
  row_factor_ = std::move(squares);
}

/// One step of Sinkhorn's iteration on the squares. Returns whether it changed much.
bool DenseModel::rebalance() {
  float* const weights = by_row_[0];
  for (Index i = 0; i < rows(); ++i)
    weights[i] = static_cast<float>(row_factor_[i] * row_factor_[i]);
  const std::vector<double> before = row_factor_;
  set_row_factors(passes_.sum(own_.size(), [&](Index j, float* squares) {
    const double factor = column_factor_[j] =
        std::min(inverse_root(singles_.dot_squares(entries_[j], weights, padded()) / rows()), 1e15);
    singles_.add_squares(static_cast<float>(factor * factor), entries_[j], squares, padded());
  }));
  return !std::ranges::equal(before, row_factor_, [](double old, double now) {
    return now < 1.2 * old && old < 1.2 * now;
  });
}

void DenseModel::scale_variables() {
  for (Index j = 0; j < own_.size(); ++j) unit[own_.first + j] *= column_factor_[j];
  sum_alike(unit, ranks_);
  for (Index i = 0; i < rows(); ++i) unit[columns() + i] = 1 / row_factor_[i];
  for (Index k = 0; k < std::ssize(unit); ++k) {
    const bool is_column = k < columns();
    const Interval scaled =
        (is_column ? column_bounds(original_, k) : row_bounds(original_, k - columns())) / unit[k];
    variables.cost.push_back(is_column ? original_.cost[k] * unit[k] : 0);
    variables.lower.push_back(scaled.lower);
    variables.upper.push_back(scaled.upper);
  }
  const double typical = ranks_.broadcast_value(typical_magnitude(variables.cost));
  cost_unit = typical > 0 ? typical : 1;
  for (double& cost : variables.cost) cost /= cost_unit;
}

std::vector<double> DenseModel::times(std::span<const double> x) {
  std::vector<Index> moved;
  std::ranges::copy_if(own_columns_, std::back_inserter(moved), [&](Index j) { return x[j] != 0; });
  std::vector<double> product =
      sweep(moved, std::vector<double>(rows()), [&](Index j, double) { return x[j]; });
  sum_alike(product, ranks_);
  return product;
}

std::vector<double> DenseModel::transposed_times(std::span<const double> y) {
  std::vector<double> product(columns());
  sweep(own_columns_, y, [&](Index j, double price) {
    product[j] = price;
    return 0.0;
  });
  sum_alike(product, ranks_);
  return product;
}

void DenseModel::copy_column(Index j, std::span<const Index> chosen_rows, double* target) const {
  const SparseView column = original_.matrix.column(j);
  std::vector<double> scattered;
  if (is_full_[j - own_.first] == 0) {
    scattered.resize(rows());
    column.add_to(scattered, 1);
  }
  const double* const values = scattered.empty() ? column.value.data() : scattered.data();
  for (const Index i : chosen_rows) *target++ = values[i] * row_factor_[i] * unit[j];
}

std::vector<double> DenseModel::exactly_times(std::span<const double> x) const {
  std::vector<double> product(rows());
  for (const Index j : own_columns_) {
    if (x[j] != 0) original_.matrix.column(j).add_to(product, x[j] * unit[j]);
  }
  for (Index i = 0; i < rows(); ++i) product[i] *= row_factor_[i];
  sum_alike(product, ranks_);
  return product;
}

}  // namespace tercet::lp::dense
