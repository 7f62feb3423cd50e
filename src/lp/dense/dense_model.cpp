#include "lp/dense/dense_model.hpp"

#include <cmath>

#include "core/stage_timer.hpp"
#include "lp/dense/host_columns.hpp"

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
      threads_(threads),
      singles_(kernels().singles),
      entries_(rows(), own.size()),
      column_factor_(own.size(), 1),
      is_full_(own.size()),
      by_row_(rows(), 1),
      passes_(rows(), threads) {
  const StageTimer timer("dense scaling");
  by_row_.cleared(0);
  load_entries();
  for (int pass = 0; pass < most_rebalancing_passes && rebalance();) ++pass;
  scale_variables();
  sweep_on({});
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
  ranks_.allreduce(unit, Reduction::sum);  // exact: all terms but one are zero
  for (Index i = 0; i < rows(); ++i) unit[columns() + i] = 1 / row_factor_[i];
  for (auto* numbers : {&variables.cost, &variables.lower, &variables.upper}) {
    numbers->reserve(unit.size());
  }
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

Index DenseModel::sweep_on(DeviceList devices) {
  parts_.clear();
  const std::vector<Positions> ranges = split_over(devices, own_.size(), padded() * sizeof(float));
  for (std::size_t k = 0; k < devices.size(); ++k) {
    const Positions range = ranges[k];
    if (range.size() == 0) continue;
    parts_.push_back(
        {devices[k]->swept_columns(entries_[range.first], padded(), range.size()), range});
  }
  const Positions rest = ranges.back();
  parts_.push_back({std::make_unique<HostColumns>(entries_[rest.first], padded(), threads_), rest});
  return rest.first;
}

/// The parts hold the entries without their rows' and columns' factors, which go into the vectors.
std::vector<double> DenseModel::sweep(std::span<const Probe> probes, std::span<const double> y,
                                      std::span<double> prices) {
  const std::span scaled_y(by_row_[0], padded());
  for (Index i = 0; i < rows(); ++i) scaled_y[i] = static_cast<float>(y[i] * row_factor_[i]);
  auto next = probes.begin();
  for (Part& part : parts_) {
    part.probes.clear();
    for (; next != probes.end() && next->column < part.range.last; ++next) {
      const double factor = column_factor_[next->column];
      part.probes.push_back({next->column - part.range.first, factor * next->offset,
                             factor * factor * next->slope, factor * next->lower,
                             factor * next->upper});
    }
    part.columns->start(part.probes, scaled_y);
  }
  std::vector<double> sum(padded());
  std::size_t done = 0;
  for (Part& part : parts_) {
    part.columns->finish(prices.subspan(done, part.probes.size()), sum);
    done += part.probes.size();
  }
  sum.resize(rows());
  for (Index i = 0; i < rows(); ++i) sum[i] *= row_factor_[i];
  for (std::size_t k = 0; k < probes.size(); ++k) prices[k] *= column_factor_[probes[k].column];
  swept_entries_ += std::ssize(probes) * rows();
  return sum;
}

std::vector<Probe> DenseModel::probing_all(double slope) const {
  std::vector<Probe> probes;
  probes.reserve(own_.size());
  for (Index k = 0; k < own_.size(); ++k) probes.push_back({.column = k, .slope = slope});
  return probes;
}

std::vector<double> DenseModel::joined(std::span<const double> mine) const {
  std::vector<double> all(columns());
  std::ranges::copy(mine, all.begin() + own_.first);
  ranks_.allreduce(all, Reduction::sum);  // exact: all terms but one are zero
  return all;
}

std::vector<double> DenseModel::times(std::span<const double> own_x) {
  std::vector<Probe> moved;
  for (Index k = 0; k < own_.size(); ++k) {
    if (own_x[k] != 0) moved.push_back({.column = k, .offset = own_x[k]});
  }
  std::vector<double> unused(moved.size());
  std::vector<double> product = sweep(moved, std::vector<double>(rows()), unused);
  sum_alike(product, ranks_);
  return product;
}

std::vector<double> DenseModel::transposed_times(std::span<const double> y) {
  std::vector<double> prices(own_.size());
  sweep(probing_all(0), y, prices);
  return joined(prices);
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
  for (Index j = own_.first; j < own_.last; ++j) {
    if (x[j] != 0) original_.matrix.column(j).add_to(product, x[j] * unit[j]);
  }
  for (Index i = 0; i < rows(); ++i) product[i] *= row_factor_[i];
  sum_alike(product, ranks_);
  return product;
}

}  // namespace tercet::lp::dense
