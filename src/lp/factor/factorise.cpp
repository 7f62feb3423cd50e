// Factor's factorisation: singletons, then the kernel, then both triangles in slot order.
#include <algorithm>

#include "lp/factor/factor.hpp"

namespace tercet::lp {

std::vector<Factor::Dependency> Factor::factorise(const SparseMatrix& matrix,
                                                  std::span<const Index> basic) {
  resize(static_cast<Index>(basic.size()));
  lower_.release_border();  // the elimination takes its memory from these
  upper_.release_border();
  singletons_.peel(matrix, basic, rule_.smallest);
  factorise_kernel();
  std::vector<Dependency> dependencies = assign_slots();
  if (dependencies.empty()) {
    build_lower(matrix, basic);
    build_upper(matrix, basic);
  }
  for (std::vector<Step>* scratch : {&steps_, &markowitz_.lower, &markowitz_.upper}) {
    *scratch = std::vector<Step>();
  }
  const auto steps = std::ssize(lower_.by_row.steps) + std::ssize(upper_.by_row.steps);
  factorisation_work_ = markowitz_.work + std::int64_t{70} * size_ +
                        std::int64_t{15} * singletons_.entries + 15 * steps + 2000;
  work_ = {work_.total + factorisation_work_, 0};
  most_update_entries_ =
      30'000 + steps + 4 * std::int64_t{size_} + std::ssize(markowitz_.core.entries);
  inaccurate_ = false;
  retired_.reset(capacity_);
  appended_.reset(capacity_);
  return dependencies;
}

bool Factor::raise_threshold() {
  constexpr double highest = 0.9;
  if (rule_.threshold >= highest) return false;
  rule_.threshold = std::min(highest, 3 * rule_.threshold);
  return true;
}

void Factor::resize(Index size) {
  if (size == size_) return;
  size_ = size;
  capacity_ = size + std::min(100 + size / 4, 5000);  // rounding errors limit the updates
  slots_.resize(capacity_);
  slot_of_row_.resize(size);
  slot_of_position_.resize(size);
  single_.reset(capacity_);
  pair_.reset(capacity_);
  spike_ = row_eta_ = discarded_ = PackedVector(size);
  lower_ = upper_ = {};
}

/// Fill depends on a kernel's entries far more than on its order, and changes slowly from one basis
/// to the next, so the workspace is sized from both.
void Factor::factorise_kernel() {
  const double entries = singletons_.kernel.entries();
  const auto estimate = static_cast<std::int64_t>(1.25 * growth_ * entries);
  markowitz_.factorise(singletons_.kernel, rule_, estimate);
  const auto used = static_cast<std::int64_t>(markowitz_.workspace_used());
  if (entries > 0) growth_ = static_cast<double>(used) / entries;
  workspace_.estimated = std::max(workspace_.estimated, singletons_.entries + estimate);
  workspace_.used = std::max(workspace_.used, singletons_.entries + used);
}

std::vector<Factor::Dependency> Factor::assign_slots() {
  std::vector<Dependency> dependencies;
  Index slot = 0;
  const auto place = [&](Index row, Index position, double pivot) {
    if (pivot == 0) dependencies.push_back({position, row});
    slot_of_row_[row] = slot_of_position_[position] = slot;
    slots_[slot++] = {row, position, pivot == 0 ? 0 : 1 / pivot};
  };
  for (const Pivot& pivot : singletons_.of_columns) place(pivot.row, pivot.column, pivot.value);
  for (const Pivot& pivot : singletons_.of_rows) place(pivot.row, pivot.column, pivot.value);
  for (const Pivot& pivot : markowitz_.pivots) {
    place(singletons_.kernel_rows[pivot.row], singletons_.kernel_columns[pivot.column],
          pivot.value);
  }
  return dependencies;
}

void Factor::build_lower(const SparseMatrix& matrix, std::span<const Index> basic) {
  std::vector<Step>& steps = markowitz_.lower;
  for (Step& step : steps) {
    step.source += size_ - singletons_.kernel.rows;
    step.target = slot_of_row_[singletons_.kernel_rows[step.target]];
  }
  for (const Pivot& pivot : singletons_.of_rows) {
    const SparseView column = matrix.column(basic[pivot.column]);
    const Index slot = slot_of_row_[pivot.row];
    for (Index k = 0; k < column.size(); ++k) {
      const Index row = slot_of_row_[column.index[k]];
      if (row > slot) steps.push_back({slot, row, column.value[k] * slots_[slot].inverse_pivot});
    }
  }
  lower_.assign(size_, capacity_, steps);
  lower_.core.assign(markowitz_.core, size_ - markowitz_.core.size, false);
}

void Factor::build_upper(const SparseMatrix& matrix, std::span<const Index> basic) {
  const Index kernel_first = size_ - singletons_.kernel.rows;
  const Index outside_kernel = singletons_.entries - singletons_.kernel.entries();
  resize_discarding(steps_, outside_kernel + markowitz_.upper.size() + 1);
  std::size_t count = 0;
  for (Index slot = 0; slot < size_; ++slot) {
    const SparseView column = matrix.column(basic[slots_[slot].position]);
    // Within the kernel, elimination has replaced the basis's own entries.
    const Index limit = std::min(slot, kernel_first);
    for (Index k = 0; k < column.size(); ++k) {
      const Index row = slot_of_row_[column.index[k]];
      steps_[count] = {row, slot, column.value[k] * slots_[slot].inverse_pivot};
      count += static_cast<std::size_t>(row < limit);
    }
  }
  for (const Step& step : markowitz_.upper) {
    const Index slot = slot_of_position_[singletons_.kernel_columns[step.target]];
    steps_[count++] = {kernel_first + step.source, slot, step.value * slots_[slot].inverse_pivot};
  }
  upper_.assign(size_, capacity_, std::span(steps_).first(count));
  upper_.core.assign(markowitz_.core, size_ - markowitz_.core.size, true);
}

}  // namespace tercet::lp
