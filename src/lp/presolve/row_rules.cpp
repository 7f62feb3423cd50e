#include <utility>

#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// Whether low > high by more than the simplex would forgive.
bool clearly_exceeds(double low, double high) { return low > high + 1e-8 + 1e-12 * std::abs(high); }

}  // namespace

Index Reducer::save_row(Index i) {
  for (const Entry& entry : model.matrix.row(i)) history.lines.push(entry.column, entry.value);
  history.lines.end_column();
  return history.lines.columns() - 1;
}

Tightened Reducer::tighten(Interval& bounds, Interval by) {
  if (clearly_exceeds(by.lower, bounds.upper) || clearly_exceeds(bounds.lower, by.upper)) {
    has_no_optimum = true;
  }
  const Tightened tightened{by.lower > bounds.lower, by.upper < bounds.upper};
  bounds = {bounds.nearest(by.lower), bounds.nearest(by.upper)};
  return tightened;
}

Tightened Reducer::tighten_column(Index j, Interval by) {
  Interval bounds = model.column_bounds(j);
  const Tightened tightened = tighten(bounds, by);
  if (tightened.lower || tightened.upper) model.set_column_bounds(j, bounds);
  return tightened;
}

void Reducer::reduce_row(Index i) {
  const Interval bounds = model.row_bounds(i);
  const Index size = model.matrix.row_size(i);
  if (size == 1) return remove_singleton_row(i);
  const Interval activity = size == 0 ? point(0) : model.activity(i).range();
  if (clearly_exceeds(activity.lower, bounds.upper) ||
      clearly_exceeds(bounds.lower, activity.upper)) {
    has_no_optimum = true;
  } else if (size == 0 || (covers_lower(activity, bounds) && covers_upper(activity, bounds))) {
    model.remove_row(i);
  } else if (activity.lower >= bounds.upper - slack_at(bounds.upper)) {
    remove_forcing_row(i, BasisStatus::at_upper);
  } else if (activity.upper <= bounds.lower + slack_at(bounds.lower)) {
    remove_forcing_row(i, BasisStatus::at_lower);
  } else if (bounds.is_point()) {
    if (size == 2) remove_doubleton_equation(i);
  } else if (bounds.has_lower() && covers_lower(activity, bounds)) {
    model.set_row_bounds(i, {-infinity, bounds.upper});
  } else if (bounds.has_upper() && covers_upper(activity, bounds)) {
    model.set_row_bounds(i, {bounds.lower, infinity});
  }
}

void Reducer::remove_singleton_row(Index i) {
  const Entry entry = model.matrix.row(i)[0];
  model.remove_row(i);
  const Tightened tightened = tighten_column(entry.column, model.row_bounds(i) / entry.value);
  if (tightened.lower || tightened.upper) {
    history.steps.emplace_back(SingletonRow{i, entry.column, entry.value, tightened});
  }
}

void Reducer::remove_forcing_row(Index i, BasisStatus side) {
  const Index line = save_row(i);
  history.steps.emplace_back(ForcingRow{i, line, side});
  model.remove_row(i);
  const double direction = side == BasisStatus::at_lower ? 1 : -1;
  for (Index k = history.lines.start[line]; k < history.lines.start[line + 1]; ++k) {
    fix_column_towards(history.lines.index[k], direction * history.lines.value[k]);
  }
}

void Reducer::remove_doubleton_equation(Index i) {
  const Line row = model.matrix.row(i);
  Entry kept = row[0];
  Entry freed = row[1];
  // The shorter column goes, unless that would multiply its entries by a large number.
  if (model.matrix.column_size(freed.column) > model.matrix.column_size(kept.column)) {
    std::swap(kept, freed);
  }
  if (std::abs(freed.value) < 1e-3 * std::abs(kept.value)) std::swap(kept, freed);
  const Tightened tightened =
      tighten_column(kept.column, (model.row_bounds(i) - model.term(freed)) / kept.value);
  history.steps.emplace_back(
      TransferredBounds{i, kept.column, freed.column, tightened, kept.value, freed.value});
  substitute(freed);
}

void Reducer::make_equation(Index i, BasisStatus side) {
  const Interval bounds = model.row_bounds(i);
  if (bounds.is_point()) return;
  history.steps.emplace_back(TightRow{i, side});
  model.set_row_bounds(i, point(side == BasisStatus::at_lower ? bounds.lower : bounds.upper));
}

}  // namespace tercet::lp::presolve
