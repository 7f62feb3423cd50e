#include "lp/factor/markowitz.hpp"

#include <algorithm>
#include <cmath>

#include "lp/factor/packed_vector.hpp"

namespace tercet::lp {
namespace {

// Looking at more lines than this hardly lowers the fill (Suhl and Suhl, 1990).
constexpr int lines_to_search = 4;

// A dense entry costs about a sixth of a sparse one in a solve, and far less in elimination.
constexpr double core_density = 0.25;
constexpr Index smallest_core = 24;

}  // namespace

void Markowitz::factorise(const SparseMatrix& matrix, PivotRule rule,
                          std::size_t expected_entries) {
  rule_ = rule;
  load(matrix, expected_entries);
  while (std::ssize(pivots) + std::ssize(dependent_) < size_) {
    const auto left = static_cast<double>(size_ - std::ssize(pivots));
    if (left >= smallest_core && static_cast<double>(entries_) > core_density * left * left) break;
    const Pivot pivot = choose_pivot();
    if (pivot.value != 0) {
      eliminate(pivot);
    } else {
      dependent_.push_back(pivot.column);
      detach_column(pivot.column);
      for (const Cell& cell : columns_[pivot.column]) {
        rows_by_length_.move(cell.row, rows_.length(cell.row));
      }
    }
  }
  finish();
  // The updates that follow take their memory from this.
  columns_.release();
  rows_.release();
}

void Markowitz::load(const SparseMatrix& matrix, std::size_t expected_entries) {
  size_ = matrix.rows;
  entries_ = matrix.entries();
  work = 20 * entries_;
  pivots.clear();
  lower.clear();
  upper.clear();
  dependent_.clear();
  columns_.reset(size_, expected_entries);
  rows_.reset(size_, expected_entries);
  columns_by_length_.reset(size_);
  rows_by_length_.reset(size_);
  largest_.assign(size_, -1);
  multiplier_.assign(size_, 0);

  seen_in_.assign(size_, 0);
  for (const Index row : matrix.index) ++seen_in_[row];
  for (Index row = 0; row < size_; ++row) {
    rows_.reserve(row, seen_in_[row]);
    rows_by_length_.insert(row, seen_in_[row]);
  }
  update_number_ = size_;  // above every count left in seen_in_
  for (Index j = 0; j < size_; ++j) {
    const SparseView column = matrix.column(j);
    columns_.reserve(j, column.size());
    columns_by_length_.insert(j, column.size());
    for (Index k = 0; k < column.size(); ++k) {
      columns_.push(j, {column.index[k], column.value[k]});
      rows_.push(column.index[k], j);
    }
  }
}

double Markowitz::largest_in(Index column) {
  if (largest_[column] < 0) {
    double largest = 0;
    for (const Cell& cell : columns_[column]) largest = std::max(largest, std::abs(cell.value));
    largest_[column] = largest;
  }
  return largest_[column];
}

void Markowitz::search_column(Index column, Candidate& best) {
  const double largest = largest_in(column);
  if (largest < rule_.smallest) {
    best = {{.column = column}, 0, lines_to_search};
    return;
  }
  const std::int64_t others = columns_.length(column) - 1;
  for (const Cell& cell : columns_[column]) {
    const std::int64_t fill = others * (rows_.length(cell.row) - 1);
    const double size = std::abs(cell.value);
    if (fill > best.fill || size < rule_.threshold * largest) continue;
    if (fill < best.fill || size > std::abs(best.pivot.value)) {
      best.pivot = {cell.row, column, cell.value};
      best.fill = fill;
    }
  }
  ++best.lines_searched;
}

void Markowitz::search_row(Index row, Candidate& best) {
  const std::int64_t others = rows_.length(row) - 1;
  for (const Index column : rows_[row]) {
    const std::int64_t fill = others * (columns_.length(column) - 1);
    if (fill >= best.fill) continue;
    if (largest_in(column) < rule_.smallest) return search_column(column, best);
    const double value = std::ranges::find(columns_[column], row, &Cell::row)->value;
    work += 20 + columns_.length(column);
    if (std::abs(value) >= std::max(rule_.threshold * largest_in(column), rule_.smallest)) {
      best.pivot = {row, column, value};
      best.fill = fill;
    }
  }
  ++best.lines_searched;
}

Pivot Markowitz::choose_pivot() {
  Candidate best;
  for (Index length = 0;; ++length) {
    const auto settled = [&] {
      return best.fill <= std::int64_t{length - 1} * (length - 1) ||
             (best.pivot.column >= 0 && best.lines_searched >= lines_to_search);
    };
    for (Index column = columns_by_length_.first(length); columns_by_length_.is_line(column);
         column = columns_by_length_.next(column)) {
      search_column(column, best);
      if (settled()) return best.pivot;
    }
    if (length == 0) continue;
    for (Index row = rows_by_length_.first(length); rows_by_length_.is_line(row);) {
      const Index next = rows_by_length_.next(row);
      search_row(row, best);
      // A row with no stable pivot is set aside until an elimination changes it.
      if (best.pivot.column < 0) rows_by_length_.move(row, size_);
      if (settled()) return best.pivot;
      row = next;
    }
    if (length == size_ || settled()) return best.pivot;
  }
}

void Markowitz::detach_column(Index column) {
  columns_by_length_.remove(column);
  largest_[column] = infinity;
  entries_ -= columns_.length(column);
  for (const Cell& cell : columns_[column]) {
    rows_.remove(cell.row, *std::ranges::find(rows_[cell.row], column));
    work += 30 + rows_.length(cell.row) / 2;
  }
}

void Markowitz::eliminate(const Pivot& pivot) {
  const auto number = static_cast<Index>(pivots.size());
  const std::size_t first = lower.size();
  detach_column(pivot.column);
  for (const Cell& cell : columns_[pivot.column]) {
    if (cell.row == pivot.row || std::abs(cell.value) <= negligible) continue;
    multiplier_[cell.row] = cell.value / pivot.value;
    lower.push_back({number, cell.row, multiplier_[cell.row]});
  }
  const std::span<const Step> multipliers = std::span(lower).subspan(first);

  pivot_row_.assign(rows_[pivot.row].begin(), rows_[pivot.row].end());
  for (const Step& step : multipliers) rows_.reserve(step.target, rows_.length(pivot.row));
  for (const Index column : pivot_row_) update_column(column, pivot.row, multipliers);

  for (const Cell& cell : columns_[pivot.column]) {
    multiplier_[cell.row] = 0;
    rows_by_length_.move(cell.row, rows_.length(cell.row));
  }
  rows_by_length_.remove(pivot.row);
  pivots.push_back(pivot);
  work += 250;
}

void Markowitz::update_column(Index column, Index pivot_row, std::span<const Step> multipliers) {
  Cell& in_pivot_row = *std::ranges::find(columns_[column], pivot_row, &Cell::row);
  const double entry = in_pivot_row.value;
  columns_.remove(column, in_pivot_row);
  entries_ -= 1 + columns_.length(column);
  work += 60 + 3 * (columns_.length(column) + std::ssize(multipliers));
  const bool matters = std::abs(entry) > negligible;
  if (matters) upper.push_back({static_cast<Index>(pivots.size()), column, entry});
  if (matters && !multipliers.empty()) {
    const Index stamp = ++update_number_;
    for (Cell& cell : columns_[column]) {
      cell.value -= entry * multiplier_[cell.row];
      seen_in_[cell.row] = stamp;
    }
    columns_.reserve(column, static_cast<Index>(multipliers.size()));
    for (const Step& step : multipliers) {
      if (seen_in_[step.target] == stamp) continue;
      columns_.push(column, {step.target, -entry * step.value});
      rows_.push(step.target, column);
    }
  }
  entries_ += columns_.length(column);
  largest_[column] = -1;
  columns_by_length_.move(column, columns_.length(column));
}

/// Gives the rows that are left to the dense core or, if no column is left, to the dependent ones.
void Markowitz::finish() {
  std::vector<Index>& place = seen_in_;
  std::ranges::fill(place, 0);
  for (const Pivot& pivot : pivots) place[pivot.row] = -1;
  std::vector<Index> rows;
  std::vector<Index> columns;
  for (Index k = 0; k < size_; ++k) {
    if (largest_[k] != infinity) columns.push_back(k);
    if (place[k] < 0) continue;
    place[k] = static_cast<Index>(rows.size());
    rows.push_back(k);
  }

  core.reset(columns.empty() ? 0 : static_cast<Index>(rows.size()));
  if (columns.empty()) {
    for (std::size_t k = 0; k < rows.size(); ++k) pivots.push_back({rows[k], dependent_[k], 0});
    return;
  }
  // Short columns first keep the head of L sparse, and solves skip panels of zeros.
  std::ranges::stable_sort(columns, {}, [&](Index column) { return columns_.length(column); });
  for (Index j = 0; j < std::ssize(columns); ++j) {
    for (const Cell& cell : columns_[columns[j]]) core.at(place[cell.row], j) = cell.value;
  }
  columns.insert(columns.end(), dependent_.begin(), dependent_.end());
  core.factorise(rule_.smallest);
  const std::size_t first = pivots.size();
  for (Index j = 0; j < core.size; ++j) {
    pivots.push_back({rows[core.row[j]], columns[j], core.at(j, j)});
  }
  for (const Index j : core.dependent) pivots[first + j].value = 0;
  work += std::int64_t{core.size} * core.size * (core.size / 14 + 10);
}

}  // namespace tercet::lp
