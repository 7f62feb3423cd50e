#include "lp/dense/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tercet::lp::dense {
namespace {

/// Too few spare rows and columns cost another round; too many make every pivot dearer.
std::size_t spares_for(std::size_t basis_size) { return 40 + basis_size / 7; }

/// The indices of the `count` least keys that are not NaN, least first.
std::vector<Index> best_of(std::span<const double> keys, std::size_t count) {
  std::vector<std::pair<double, Index>> ranked;
  for (Index k = 0; k < std::ssize(keys); ++k) {
    if (!std::isnan(keys[k])) ranked.emplace_back(keys[k], k);
  }
  const auto end = ranked.begin() + static_cast<Index>(std::min(count, ranked.size()));
  std::nth_element(ranked.begin(), end, ranked.end());
  std::sort(ranked.begin(), end);
  std::vector<Index> best(end - ranked.begin());
  std::transform(ranked.begin(), end, best.begin(), [](auto entry) { return entry.second; });
  return best;
}

void take_in(std::vector<Index>& inside, std::span<const Index> more) {
  inside.insert(inside.end(), more.begin(), more.end());
  std::ranges::sort(inside);
}

}  // namespace

WorkingSet WorkingSet::around(const Guess& guess, Index structurals) {
  std::vector<double> margin = guess.score;
  for (Index j = 0; j < structurals; ++j) margin[j] = -margin[j];
  const auto by_column = std::span(margin).first(structurals);
  const auto by_row = std::span(margin).subspan(structurals);
  const auto is_wanted = [](double key) { return key <= 0; };
  const std::size_t wanted_columns = std::ranges::count_if(by_column, is_wanted);
  const std::size_t wanted_rows = std::ranges::count_if(by_row, is_wanted);
  const std::size_t size = std::min(wanted_columns, wanted_rows);
  const auto best_columns = best_of(by_column, std::max(wanted_columns, size + spares_for(size)));
  const auto best_rows = best_of(by_row, std::max(wanted_rows, size + spares_for(size)));

  WorkingSet set{structurals, guess.rest};
  std::fill(set.status.begin() + structurals, set.status.end(), BasisStatus::basic);
  for (std::size_t k = 0; k < size; ++k) {
    set.status[best_columns[k]] = BasisStatus::basic;
    set.status[structurals + best_rows[k]] = guess.rest[structurals + best_rows[k]];
  }
  take_in(set.columns, best_columns);
  take_in(set.rows, best_rows);
  return set;
}

bool WorkingSet::grow(std::vector<double> margin) {
  const auto by_column = std::span(margin).first(structurals);
  const auto by_row = std::span(margin).subspan(structurals);
  for (const Index j : columns) by_column[j] = std::nan("");
  for (const Index i : rows) by_row[i] = std::nan("");
  const auto is_needed = [](double key) { return key < 0; };
  if (std::ranges::none_of(margin, is_needed)) return false;
  const std::size_t spares = spares_for(std::min(columns.size(), rows.size()));
  for (const auto& [inside, keys] : {std::pair(&columns, by_column), std::pair(&rows, by_row)}) {
    const std::size_t needed = std::ranges::count_if(keys, is_needed);
    take_in(*inside, best_of(keys, spares / 2 + std::min(2 * needed, inside->size())));
  }
  return true;
}

Basis WorkingSet::inner_basis() const {
  Basis basis;
  for (const Index j : columns) basis.columns.push_back(status[j]);
  for (const Index i : rows) basis.rows.push_back(status[structurals + i]);
  return basis;
}

void WorkingSet::take_inner_basis(const Basis& basis, std::int64_t more_iterations) {
  for (std::size_t k = 0; k < columns.size(); ++k) status[columns[k]] = basis.columns[k];
  for (std::size_t k = 0; k < rows.size(); ++k) status[structurals + rows[k]] = basis.rows[k];
  iterations += more_iterations;
  edges = Edges::dual;
  working_costs.clear();
}

}  // namespace tercet::lp::dense
