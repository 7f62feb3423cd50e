#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// Whether a bound stands in the way of something that moves in the direction of `rate`'s sign.
bool blocks(Interval bounds, double rate) {
  return rate > 0 ? bounds.has_upper() : bounds.has_lower();
}

}  // namespace

Index Reducer::save_column(Index j) {
  for (const Entry& entry : model.matrix.column(j)) history.lines.push(entry.row, entry.value);
  history.lines.end_column();
  return history.lines.columns() - 1;
}

void Reducer::fix_column(Index j, double value) {
  const Interval bounds = model.column_bounds(j);
  history.steps.emplace_back(FixedColumn{j, save_column(j), value, model.cost[j],
                                         nonbasic_status(bounds, value), bounds.is_point()});
  if (value != 0) {
    for (const Entry& entry : model.matrix.column(j)) {
      model.absorb_constant(entry.row, entry.value * value);
    }
    model.offset += model.cost[j] * value;
  }
  model.remove_column(j);
}

void Reducer::fix_column_towards(Index j, double direction) {
  const Interval bounds = model.column_bounds(j);
  fix_column(j, direction > 0 ? bounds.upper : bounds.lower);
}

void Reducer::reduce_column(Index j) {
  const Interval bounds = model.column_bounds(j);
  if (bounds.is_point()) return fix_column(j, bounds.lower);
  for (const double direction : {-1.0, 1.0}) {
    if (direction * model.cost[j] > 0) continue;
    const Locks locks = count_locks(j, direction);
    if (blocks(bounds, direction)) {
      if (locks.count == 0) return fix_column_towards(j, direction);
    } else if (locks.count == 0) {
      if (model.cost[j] == 0) return relieve_rows(j, direction);
      has_no_optimum = true;
    } else if (locks.count == 1) {
      make_equation(locks.entry.row, locks.side);
    }
  }
}

Reducer::Locks Reducer::count_locks(Index j, double direction) {
  Locks locks;
  for (const Entry& entry : model.matrix.column(j)) {
    const double rate = direction * entry.value;
    if (!blocks(model.row_bounds(entry.row), rate)) continue;
    locks.entry = entry;
    locks.side = rate > 0 ? BasisStatus::at_upper : BasisStatus::at_lower;
    if (++locks.count > 1) break;
  }
  return locks;
}

void Reducer::relieve_rows(Index j, double direction) {
  for (const Entry& entry : model.matrix.column(j)) {
    const Index i = entry.row;
    history.steps.emplace_back(RelievedRow{i, j, save_row(i), entry.value, model.row_bounds(i)});
    model.remove_row(i);
  }
  if (model.column_bounds(j).is_free()) return fix_column(j, 0);
  fix_column_towards(j, -direction);
}

bool Reducer::box_column(Index j) {
  constexpr double widest_box = 1e9;
  const Interval bounds = model.column_bounds(j);
  if (bounds.is_free()) return false;
  const Interval implied = model.implied_bounds(j);
  const double reach =
      bounds.has_lower() ? implied.upper - bounds.lower : bounds.upper - implied.lower;
  const double width = 1.01 * reach + 0.01;
  if (reach < 0 || width > std::min(widest_box, 0.7 * (bounds.upper - bounds.lower))) return false;
  model.set_column_bounds(j, bounds.has_lower() ? Interval{bounds.lower, bounds.lower + width}
                                                : Interval{bounds.upper - width, bounds.upper});
  return true;
}

void Reducer::absorb_if_slack(Index j) {
  const Entry slack = model.matrix.column(j)[0];
  const Index i = slack.row;
  const Interval bounds = model.row_bounds(i);
  const double cost = model.cost[j];
  if (cost != 0 && (!bounds.is_point() || !is_stable_pivot(slack))) return;
  history.steps.emplace_back(
      SlackColumn{i, j, save_row(i), slack.value, cost, bounds, model.column_bounds(j)});
  move_cost_into_row(slack);
  model.set_row_bounds(i, bounds - model.term(slack));
  model.remove_column(j);
}

}  // namespace tercet::lp::presolve
