#include "lp/dense/working_set.hpp"

#include <algorithm>

namespace tercet::lp::dense {
namespace {

/// Too few spare rows and columns cost another round; too many make every pivot dearer.
std::size_t spares_for(std::size_t basis_size) { return 40 + basis_size / 7; }

}  // namespace

WorkingSet::WorkingSet(const Guess& guess, Index structurals)
    : status(guess.rest), structurals_(structurals), is_inside_(guess.score.size()) {
  std::vector<double> margin = guess.score;
  for (Index j = 0; j < structurals; ++j) margin[j] = -margin[j];
  const std::vector<Index> best_columns = outside(true, margin);
  const std::vector<Index> best_rows = outside(false, margin);
  const auto is_wanted = [&](Index k) { return margin[k] <= 0; };
  const std::size_t wanted_columns = std::ranges::count_if(best_columns, is_wanted);
  const std::size_t wanted_rows = std::ranges::count_if(best_rows, is_wanted);
  const std::size_t size = std::min(wanted_columns, wanted_rows);
  for (std::size_t k = 0; k < size; ++k) status[best_columns[k]] = BasisStatus::basic;
  for (std::size_t k = size; k < best_rows.size(); ++k) status[best_rows[k]] = BasisStatus::basic;
  take_first(best_columns, std::max(wanted_columns, size + spares_for(size)));
  take_first(best_rows, std::max(wanted_rows, size + spares_for(size)));
}

std::vector<Index> WorkingSet::outside(bool of_columns, std::span<const double> key) const {
  std::vector<Index> variables;
  const Index last = of_columns ? structurals_ : static_cast<Index>(status.size());
  for (Index k = of_columns ? 0 : structurals_; k < last; ++k) {
    if (is_inside_[k] == 0) variables.push_back(k);
  }
  std::ranges::stable_sort(variables, {}, [&](Index k) { return key[k]; });
  return variables;
}

void WorkingSet::take_first(std::span<const Index> variables, std::size_t count) {
  for (const Index k : variables.first(std::min(count, variables.size()))) is_inside_[k] = 1;
  columns.clear();
  rows.clear();
  for (Index k = 0; k < std::ssize(status); ++k) {
    if (is_inside_[k] == 0) continue;
    k < structurals_ ? columns.push_back(k) : rows.push_back(k - structurals_);
  }
}

bool WorkingSet::grow(std::span<const double> margin) {
  const auto is_needed = [&](Index k) { return is_inside_[k] == 0 && margin[k] < 0; };
  bool any_needed = false;
  for (Index k = 0; k < std::ssize(status); ++k) any_needed = any_needed || is_needed(k);
  if (!any_needed) return false;
  const std::size_t spares = spares_for(std::min(columns.size(), rows.size()));
  for (const bool of_columns : {true, false}) {
    const std::vector<Index> candidates = outside(of_columns, margin);
    const std::size_t needed = std::ranges::count_if(candidates, is_needed);
    take_first(candidates, spares / 2 + std::min(2 * needed, (of_columns ? columns : rows).size()));
  }
  return true;
}

}  // namespace tercet::lp::dense
