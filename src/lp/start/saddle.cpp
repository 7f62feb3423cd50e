#include "lp/start/saddle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace tercet::lp {
namespace {

template <class Entry>
double norm_of(std::size_t size, const Entry& entry) {
  double sum = 0;
  for (std::size_t k = 0; k < size; ++k) sum += static_cast<double>(entry(k)) * entry(k);
  return std::sqrt(sum);
}

double norm_of(std::span<const float> vector) {
  return norm_of(vector.size(), [&](std::size_t k) { return vector[k]; });
}

double move_anchor(SaddleSide& side) {
  const double distance =
      norm_of(side.point.size(), [&](std::size_t k) { return side.stepped[k] - side.anchor[k]; });
  side.point = side.anchor = side.stepped;
  return distance;
}

/// Stays finite, and far from overflow in the iteration.
float narrowed(double value) { return static_cast<float>(std::clamp(value, -1e25, 1e25)); }

float bound_size(float bound) { return std::abs(bound) < 1e20F ? std::abs(bound) : 0; }

}  // namespace

Saddle::Saddle(const ScaledModel& model, std::vector<Index> columns, const Estimate& start)
    : active_(std::move(columns)) {
  lay_out(model.matrix);
  fill_matrices(model.matrix);
  load_columns(model.variables, start);
  load_rows(model, start);
  for (SaddleSide* side : {&columns_, &rows_}) side->anchor = side->stepped = side->point;
}

/// A counting sort, longest first.
Saddle::Placement Saddle::place(std::span<const Index> lengths, std::span<const double> sums,
                                SaddleSide& side) {
  const Index longest = lengths.empty() ? 0 : std::ranges::max(lengths);
  std::vector<Index> start(longest + 2);
  for (const Index length : lengths) ++start[longest - length + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  Placement places{std::vector<Index>(lengths.size()), std::vector<double>(lengths.size())};
  std::vector<Index> sorted(lengths.size());
  for (std::size_t k = 0; k < lengths.size(); ++k) {
    places.line[k] = start[longest - lengths[k]]++;
    places.factor[k] = sums[k] > 0 ? 1 / std::sqrt(sums[k]) : 1;
    sorted[places.line[k]] = lengths[k];
  }
  side.matrix.shape(sorted);
  for (auto* vector : {&side.cost, &side.lower, &side.upper, &side.point, &side.reflected}) {
    vector->assign(SlicedMatrix::padded(static_cast<Index>(lengths.size())), 0);
  }
  return places;
}

void Saddle::lay_out(const SparseMatrix& matrix) {
  std::vector<Index> column_lengths(active_.size());
  std::vector<Index> row_lengths(matrix.rows);
  std::vector<double> column_sums(active_.size());
  std::vector<double> row_sums(matrix.rows);
  for (std::size_t j = 0; j < active_.size(); ++j) {
    const SparseView column = matrix.column(active_[j]);
    double sum = 0;
    for (Index k = 0; k < column.size(); ++k) {
      sum += std::abs(column.value[k]);
      row_sums[column.index[k]] += std::abs(column.value[k]);
      ++row_lengths[column.index[k]];
    }
    column_lengths[j] = column.size();
    column_sums[j] = sum;
  }
  column_places_ = place(column_lengths, column_sums, columns_);
  row_places_ = place(row_lengths, row_sums, rows_);
}

void Saddle::fill_matrices(const SparseMatrix& matrix) {
  std::vector<std::size_t> row_ends(matrix.rows);
  for (Index i = 0; i < matrix.rows; ++i)
    row_ends[i] = rows_.matrix.first_entry(row_places_.line[i]);
  for (std::size_t j = 0; j < active_.size(); ++j) {
    const SparseView column = matrix.column(active_[j]);
    const Index line = column_places_.line[j];
    std::size_t end = columns_.matrix.first_entry(line);
    for (Index k = 0; k < column.size(); ++k) {
      const Index i = column.index[k];
      const auto value =
          static_cast<float>(column.value[k] * row_places_.factor[i] * column_places_.factor[j]);
      columns_.matrix.append(end, row_places_.line[i], value);
      rows_.matrix.append(row_ends[i], line, value);
    }
  }
}

void Saddle::load_columns(const Variables& variables, const Estimate& start) {
  for (std::size_t k = 0; k < active_.size(); ++k) {
    const Index j = active_[k];
    const Index line = column_places_.line[k];
    const double factor = column_places_.factor[k];
    columns_.cost[line] = narrowed(variables.cost[j] * factor);
    columns_.lower[line] = narrowed(variables.lower[j] / factor);
    columns_.upper[line] = narrowed(variables.upper[j] / factor);
    columns_.point[line] = narrowed(start.values[j] / factor);
  }
}

void Saddle::load_rows(const ScaledModel& model, const Estimate& start) {
  std::vector<double> held_values = start.values;
  for (const Index j : active_) held_values[j] = 0;
  std::vector<double> held(model.rows());
  for (Index j = 0; j < model.structurals(); ++j) {
    if (held_values[j] != 0) model.matrix.column(j).add_to(held, held_values[j]);
  }
  for (Index i = 0; i < model.rows(); ++i) {
    const Index logical = model.structurals() + i;
    const Index line = row_places_.line[i];
    const double factor = row_places_.factor[i];
    rows_.lower[line] = narrowed((model.variables.lower[logical] - held[i]) * factor);
    rows_.upper[line] = narrowed((model.variables.upper[logical] - held[i]) * factor);
    rows_.point[line] = narrowed(start.duals[i] / factor);
  }
}

Lengths Saddle::step(double weight, bool measured) {
  constexpr double safety = 0.998;  // the iteration converges for steps strictly below 1 / norm
  const float anchor_weight = 1 / static_cast<float>(steps_++ + 2);
  const double primal =
      primal_step(columns_, rows_, {static_cast<float>(safety / weight), anchor_weight, measured});
  const double dual =
      dual_step(rows_, columns_, {static_cast<float>(safety * weight), anchor_weight, measured});
  return {std::sqrt(primal), std::sqrt(dual)};
}

Lengths Saddle::restart() {
  steps_ = 0;
  return {move_anchor(columns_), move_anchor(rows_)};
}

void Saddle::store(Estimate& estimate) const {
  for (std::size_t k = 0; k < active_.size(); ++k) {
    estimate.values[active_[k]] =
        columns_.stepped[column_places_.line[k]] * column_places_.factor[k];
  }
  for (std::size_t i = 0; i < estimate.duals.size(); ++i) {
    estimate.duals[i] = rows_.stepped[row_places_.line[i]] * row_places_.factor[i];
  }
}

Index Saddle::update_support(std::vector<char>& support) const {
  Index changes = 0;
  const auto note = [&](std::size_t variable, bool now) {
    changes += static_cast<Index>((support[variable] != 0) != now);
    support[variable] = static_cast<char>(now);
  };
  for (std::size_t k = 0; k < active_.size(); ++k) {
    const Index line = column_places_.line[k];
    const float x = columns_.stepped[line];
    note(active_[k], std::min(x - columns_.lower[line], columns_.upper[line] - x) > 0);
  }
  const std::size_t rows = row_places_.line.size();
  for (std::size_t i = 0; i < rows; ++i) {
    note(support.size() - rows + i, rows_.stepped[row_places_.line[i]] != 0);
  }
  return changes;
}

Lengths Saddle::data_norms() const {
  const auto right_side = [&](std::size_t i) {
    return std::max(bound_size(rows_.lower[i]), bound_size(rows_.upper[i]));
  };
  return {norm_of(rows_.lower.size(), right_side), norm_of(columns_.cost)};
}

Lengths Saddle::point_norms() const { return {norm_of(columns_.point), norm_of(rows_.point)}; }

std::int64_t Saddle::step_work() const {
  const auto entries = std::ssize(columns_.matrix.index) + std::ssize(rows_.matrix.index);
  return (entries + std::ssize(columns_.point) + std::ssize(rows_.point)) * 7 / 10 + 100;
}

}  // namespace tercet::lp
