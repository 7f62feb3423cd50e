#include "lp/simplex/state.hpp"

#include <cstdint>
#include <numeric>

namespace tercet::lp {
namespace {

double finite_bound(double wanted, double other) {
  if (std::isfinite(wanted)) return wanted;
  return std::isfinite(other) ? other : 0;
}

double nearer_bound(double value, double lower, double upper) {
  return upper - value < value - lower ? upper : finite_bound(lower, upper);
}

}  // namespace

Positions Positions::share(int part, int parts) const {
  const auto edge = [&](int k) {
    constexpr Index line = 8;
    const auto even = static_cast<Index>(std::int64_t{size()} * k / parts);
    return k == parts ? last : first + even / line * line;
  };
  return {edge(part), edge(part + 1)};
}

State::State(const Variables& variables, Index rows)
    : original(variables), working(variables), value(variables.size()), basic(rows), row(rows) {
  set_basis({});
}

void State::set_basis(const Basis& basis) {
  std::vector<BasisStatus> status = basis.columns;
  status.resize(structurals(), BasisStatus::at_zero);
  status.insert(status.end(), basis.rows.begin(), basis.rows.end());
  status.resize(original.size(), BasisStatus::basic);
  auto missing = rows() - std::ranges::count(status, BasisStatus::basic);

  Index filled = 0;
  nonbasic.clear();
  for (Index j = 0; j < original.size(); ++j) {
    const bool wanted = status[j] == BasisStatus::basic || (j >= structurals() && missing-- > 0);
    const double lower = working.lower[j];
    const double upper = working.upper[j];
    if (wanted && filled < rows()) {
      value[j] = 0;
      basic[filled] = j;
      row[filled++] = {0, lower, upper};
      continue;
    }
    const bool at_upper = status[j] == BasisStatus::at_upper ||
                          (status[j] != BasisStatus::at_lower && std::abs(upper) < std::abs(lower));
    value[j] = at_upper ? finite_bound(upper, lower) : finite_bound(lower, upper);
    nonbasic.push_back(j);
  }
  index_nonbasic();
}

Basis State::basis() const {
  std::vector<BasisStatus> status(original.size(), BasisStatus::at_zero);
  for (Index j = 0; j < original.size(); ++j) {
    const double above = std::abs(value[j] - original.lower[j]);
    const double below = std::abs(original.upper[j] - value[j]);
    if (std::isfinite(std::min(above, below))) {
      status[j] = below < above ? BasisStatus::at_upper : BasisStatus::at_lower;
    }
  }
  for (const Index j : basic) status[j] = BasisStatus::basic;
  const auto logicals = status.begin() + structurals();
  return {{status.begin(), logicals}, {logicals, status.end()}};
}

void State::restore_bounds() {
  working.lower = original.lower;
  working.upper = original.upper;
  snap_to_bounds();
}

void State::snap_to_bounds() {
  for (Index j = 0; j < working.size(); ++j) {
    value[j] = nearer_bound(value[j], working.lower[j], working.upper[j]);
  }
  for (Index position = 0; position < positions(); ++position) place_at_nearer_bound(position);
  for (Index i = 0; i < rows(); ++i) {
    value[basic[i]] = 0;
    load_bounds(i);
  }
}

void State::index_nonbasic() {
  reduced.assign(nonbasic.size(), 0);
  direction.resize(nonbasic.size());
  column_weight.assign(nonbasic.size(), 1);
  std::ranges::transform(nonbasic, direction.begin(), [&](Index j) { return direction_of(j); });
}

void State::place(Index position, bool at_upper) {
  const Index j = nonbasic[position];
  const double lower = working.lower[j];
  const double upper = working.upper[j];
  value[j] = at_upper ? finite_bound(upper, lower) : finite_bound(lower, upper);
  direction[position] = direction_of(j);
}

void State::place_at_nearer_bound(Index position) {
  const Index j = nonbasic[position];
  place(position, working.upper[j] - value[j] < value[j] - working.lower[j]);
}

void State::load_bounds(Index i) {
  row[i].lower = working.lower[basic[i]];
  row[i].upper = working.upper[basic[i]];
}

void State::exchange(Index i, Index position) {
  std::swap(basic[i], nonbasic[position]);
  value[basic[i]] = 0;
  load_bounds(i);
}

double State::largest_violation() const {
  double largest = 0;
  for (const BasicVariable& variable : row) {
    if (!std::isfinite(variable.value)) return infinity;
    largest = std::max(largest, variable.violation());
  }
  return largest;
}

double State::largest_attraction() const {
  double largest = 0;
  for (Index position = 0; position < positions(); ++position) {
    largest = std::max(largest, attraction(position));
  }
  return largest;
}

}  // namespace tercet::lp
