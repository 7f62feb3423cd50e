#include "lp/presolve/working_model.hpp"

#include <numeric>
#include <utility>

#include "core/huge_pages.hpp"

namespace tercet::lp::presolve {
namespace {

/// Taking a larger term out of a sum leaves a rounding error that presolve's tests would notice.
constexpr double largest_removable_term = 1e5;

/// a + b, or zero where all that is left is rounding error.
double sum_or_zero(double a, double b) {
  const double sum = a + b;
  return std::abs(sum) <= 1e-13 * std::abs(a) ? 0 : sum;
}

bool is_large(double bound) {
  return std::abs(bound) > largest_removable_term && std::abs(bound) < infinity;
}

}  // namespace

Agenda::Agenda(Index count) : items_(count), listed_(count, 1) {
  std::iota(items_.begin(), items_.end(), 0);
}

std::vector<Index> Agenda::take() {
  for (const Index item : items_) listed_[item] = 0;
  return std::exchange(items_, {});
}

WorkingModel::WorkingModel(const Model& model)
    : matrix(model.matrix),
      cost(model.cost),
      offset(model.offset),
      changed_rows(model.rows()),
      changed_columns(model.columns()),
      row_bounds_(model.rows()),
      column_bounds_(model.columns()),
      activity_(model.rows()),
      inexact_(model.rows(), 0),
      has_row_(model.rows(), 1),
      has_column_(model.columns(), 1),
      lines_left_(model.rows() + model.columns()) {
  for (Index i = 0; i < rows(); ++i) row_bounds_[i] = lp::row_bounds(model, i);
  for (Index j = 0; j < columns(); ++j) {
    column_bounds_[j] = lp::column_bounds(model, j);
    for (const Entry& entry : matrix.column(j)) activity_[entry.row].add(term(entry));
  }
}

void WorkingModel::recompute_activity(Index i) {
  activity_[i] = {};
  for (const Entry& entry : matrix.row(i)) activity_[i].add(term(entry));
  inexact_[i] = 0;
}

void WorkingModel::remove_term(const Entry& entry) {
  const Interval range = term(entry);
  activity_[entry.row].remove(range);
  if (is_large(range.lower) || is_large(range.upper)) inexact_[entry.row] = 1;
  changed_rows.add(entry.row);
}

Interval WorkingModel::implied_bounds(Index j) {
  Interval implied;
  for (const Entry& entry : matrix.column(j)) {
    const Interval others = activity(entry.row).without(term(entry));
    implied = implied & ((row_bounds_[entry.row] - others) / entry.value);
  }
  return implied;
}

void WorkingModel::set_row_bounds(Index i, Interval bounds) {
  const Interval old = std::exchange(row_bounds_[i], bounds);
  changed_rows.add(i);
  if (old.has_lower() == bounds.has_lower() && old.has_upper() == bounds.has_upper()) return;
  for (const Entry& entry : matrix.row(i)) changed_columns.add(entry.column);
}

void WorkingModel::set_column_bounds(Index j, Interval bounds) {
  for (const Entry& entry : matrix.column(j)) {
    remove_term(entry);
    activity_[entry.row].add(entry.value * bounds);
  }
  column_bounds_[j] = bounds;
  changed_columns.add(j);
}

void WorkingModel::add_cost(Index j, double change) {
  cost[j] = sum_or_zero(cost[j], change);
  changed_columns.add(j);
}

void WorkingModel::add_entry(Index i, Index j, double change) {
  double value = change;
  if (Entry* entry = matrix.find(i, j)) {
    remove_term(*entry);
    value = entry->value = sum_or_zero(entry->value, change);
    if (value == 0) matrix.erase(*entry);
  } else if (value != 0) {
    matrix.insert({i, j, value});
  }
  if (value != 0) activity_[i].add(value * column_bounds_[j]);
  changed_rows.add(i);
  changed_columns.add(j);
}

void WorkingModel::remove_row(Index i) {
  for (Entry& entry : matrix.row(i)) {
    changed_columns.add(entry.column);
    matrix.erase(entry);
  }
  has_row_[i] = 0;
  --lines_left_;
}

void WorkingModel::remove_column(Index j) {
  for (Entry& entry : matrix.column(j)) {
    remove_term(entry);
    matrix.erase(entry);
  }
  has_column_[j] = 0;
  --lines_left_;
}

Model WorkingModel::extract(std::vector<Index>& kept_rows, std::vector<Index>& kept_columns) {
  Model model;
  model.offset = offset;
  std::vector<Index> new_row(rows());
  for (Index i = 0; i < rows(); ++i) {
    if (!has_row(i)) continue;
    new_row[i] = model.matrix.rows++;
    kept_rows.push_back(i);
    model.row_lower.push_back(row_bounds_[i].lower);
    model.row_upper.push_back(row_bounds_[i].upper);
  }
  const auto count = static_cast<std::size_t>(lines_left_ - model.rows());
  for (auto* numbers : {&model.cost, &model.column_lower, &model.column_upper}) {
    numbers->reserve(count);
  }
  reserve_huge(model.matrix.index, matrix.entries());
  reserve_huge(model.matrix.value, matrix.entries());
  for (Index j = 0; j < columns(); ++j) {
    if (!has_column(j)) continue;
    kept_columns.push_back(j);
    model.cost.push_back(cost[j]);
    model.column_lower.push_back(column_bounds_[j].lower);
    model.column_upper.push_back(column_bounds_[j].upper);
    for (const Entry& entry : matrix.column(j)) model.matrix.push(new_row[entry.row], entry.value);
    model.matrix.end_column();
  }
  return model;
}

}  // namespace tercet::lp::presolve
