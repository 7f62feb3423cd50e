#include "lp/factor/singletons.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::lp {

void Singletons::peel(const SparseMatrix& matrix, std::span<const Index> basic,
                      double smallest_pivot) {
  smallest_pivot_ = smallest_pivot;
  matrix_ = &matrix;
  basic_ = basic;
  of_columns.clear();
  of_rows.clear();
  row_done_.assign(basic.size(), 0);
  column_done_.assign(basic.size(), 0);
  queue_.resize(basic.size() + 1);
  peel_unit_columns();
  peel_rows();
  peel_columns();
  extract_kernel();
  promote_row_singletons();
}

/// Refuses a tiny pivot, which leaves the column for the kernel to judge.
bool Singletons::take(Index row, Index position, std::vector<Pivot>& pivots) {
  const SparseView line = column(position);
  double value = 0;
  for (Index k = 0; k < line.size(); ++k) value = line.index[k] == row ? line.value[k] : value;
  if (row_done_[row] != 0 || std::abs(value) < smallest_pivot_) return false;
  row_done_[row] = column_done_[position] = 1;
  pivots.push_back({row, position, value});
  return true;
}

void Singletons::peel_unit_columns() {
  kernel_columns.clear();
  entries = 0;
  for (Index position = 0; position < std::ssize(basic_); ++position) {
    const SparseView line = column(position);
    entries += line.size();
    if (line.size() != 1 || !take(line.index[0], position, of_columns)) {
      kernel_columns.push_back(position);
    }
  }
}

/// Needs no row-wise copy, and finishes any triangular basis, so it comes first.
void Singletons::peel_rows() {
  rows_.assign(basic_.size(), {});
  for (const Index position : kernel_columns) {
    for (const Index row : column(position).index) {
      ++rows_[row].count;
      rows_[row].combined ^= position;
    }
  }
  std::size_t end = 0;
  for (Index row = 0; row < std::ssize(basic_); ++row) {
    queue_[end] = row;
    end += static_cast<std::size_t>(rows_[row].count == 1);
  }
  for (std::size_t next = 0; next < end; ++next) {
    const auto [count, position] = rows_[queue_[next]];
    if (count != 1 || row_done_[queue_[next]] != 0 || !take(queue_[next], position, of_rows))
      continue;
    for (const Index row : column(position).index) {
      rows_[row].combined ^= position;
      queue_[end] = row;
      end += static_cast<std::size_t>(--rows_[row].count == 1);
    }
  }
  std::erase_if(kernel_columns, [&](Index position) { return column_done_[position] != 0; });
}

void Singletons::peel_columns() {
  if (kernel_columns.empty()) return;
  row_start_.assign(basic_.size() + 2, 0);
  for (std::size_t row = 0; row < basic_.size(); ++row) {
    row_start_[row + 2] = row_start_[row + 1] + rows_[row].count;
  }
  row_positions_.resize(row_start_.back());
  columns_.resize(basic_.size());
  std::size_t end = 0;
  for (const Index position : kernel_columns) {
    Crossing crossing;
    for (const Index row : column(position).index) {
      const Index open = 1 - row_done_[row];
      row_positions_[row_start_[row + 1]++] = position;
      crossing.count += open;
      crossing.combined ^= row * open;
    }
    columns_[position] = crossing;
    queue_[end] = position;
    end += static_cast<std::size_t>(crossing.count == 1);
  }
  for (std::size_t next = 0; next < end; ++next) {
    const auto [count, row] = columns_[queue_[next]];
    if (count != 1 || !take(row, queue_[next], of_columns)) continue;
    for (Index k = row_start_[row]; k < row_start_[row + 1]; ++k) {
      const Index position = row_positions_[k];
      columns_[position].combined ^= row;
      queue_[end] = position;
      end += static_cast<std::size_t>(--columns_[position].count == 1);
    }
  }
  std::erase_if(kernel_columns, [&](Index position) { return column_done_[position] != 0; });
}

/// A row singleton whose column does not lead into the kernel is a column singleton too. It is
/// better kept in U, since whatever is in L lengthens the spikes of updates.
void Singletons::promote_row_singletons() {
  for (const Pivot& pivot : of_rows) row_done_[pivot.row] = 0;
  auto kept = of_rows.rbegin();
  for (std::size_t k = of_rows.size(); k-- > 0;) {
    const Pivot pivot = of_rows[k];
    Index open = 0;
    if (!kernel_columns.empty()) {
      for (const Index row : column(pivot.column).index) open += 1 - row_done_[row];
    }
    if (open > 1) {
      *kept++ = pivot;
    } else {
      row_done_[pivot.row] = 1;
      of_columns.push_back(pivot);
    }
  }
  of_rows.erase(of_rows.begin(), kept.base());
}

void Singletons::extract_kernel() {
  std::vector<Index>& place = queue_;
  kernel_rows.clear();
  kernel.rows = static_cast<Index>(kernel_columns.size());
  for (Index row = 0; std::ssize(kernel_rows) < kernel.rows; ++row) {
    if (row_done_[row] != 0) continue;
    place[row] = static_cast<Index>(kernel_rows.size());
    kernel_rows.push_back(row);
  }
  kernel.start.assign(1, 0);
  kernel.index.clear();
  kernel.value.clear();
  for (const Index position : kernel_columns) {
    const SparseView line = column(position);
    for (Index k = 0; k < line.size(); ++k) {
      if (row_done_[line.index[k]] == 0) kernel.push(place[line.index[k]], line.value[k]);
    }
    kernel.end_column();
  }
}

}  // namespace tercet::lp
