#include <vector>

#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// The signs that the dual of a variable with these bounds may take.
Interval dual_signs(Interval bounds) {
  return {bounds.has_upper() ? -infinity : 0, bounds.has_lower() ? infinity : 0};
}

/// Bounds on the row duals. Each follows from the signs of the other duals and one column's
/// constraint c_j - a_j' y in dual_signs(j), and holds only while that column is in the model.
class DualBounds {
 public:
  explicit DualBounds(WorkingModel& model) : model_(model), rows_(model.rows()) {
    for (Index i = 0; i < model.rows(); ++i) {
      rows_[i].signs = rows_[i].bounds = dual_signs(model.row_bounds(i));
    }
    for (Index j = 0; j < model.columns(); ++j) {
      if (model.has_column(j)) learn_from(j);
    }
  }

  /// The range of column j's reduced cost, without what was learnt from j itself.
  Interval reduced_cost(Index j) {
    const auto usable = [&](Index source) {
      return source >= 0 && source != j && model_.has_column(source);
    };
    Interval range = point(model_.cost[j]);
    for (const Entry& entry : model_.matrix.column(j)) {
      const Row& row = rows_[entry.row];
      const Interval dual{usable(row.lower_source) ? row.bounds.lower : row.signs.lower,
                          usable(row.upper_source) ? row.bounds.upper : row.signs.upper};
      range = range - entry.value * dual;
      if (range.is_free()) break;
    }
    return range;
  }

 private:
  struct Row {
    Interval signs;
    Interval bounds;
    Index lower_source = -1;
    Index upper_source = -1;
  };

  void learn_from(Index j) {
    const Interval allowed = point(model_.cost[j]) - dual_signs(model_.column_bounds(j));
    if (allowed.is_free()) return;
    const Line column = model_.matrix.column(j);
    IntervalSum sum;
    for (const Entry& entry : column) sum.add(entry.value * rows_[entry.row].signs);
    for (const Entry& entry : column) {
      Row& row = rows_[entry.row];
      const Interval implied = (allowed - sum.without(entry.value * row.signs)) / entry.value;
      if (implied.lower > row.bounds.lower) row.lower_source = j;
      if (implied.upper < row.bounds.upper) row.upper_source = j;
      row.bounds = row.bounds & implied;
    }
  }

  WorkingModel& model_;
  std::vector<Row> rows_;
};

}  // namespace

void Reducer::fix_dominated_columns() {
  DualBounds duals(model);
  for (Index j = 0; j < model.columns(); ++j) {
    if (!model.has_column(j)) continue;
    const Interval reduced_cost = duals.reduced_cost(j);
    const Interval bounds = model.column_bounds(j);
    if (reduced_cost.lower >= 0 && bounds.has_lower()) {
      fix_column(j, bounds.lower);
    } else if (reduced_cost.upper <= 0 && bounds.has_upper()) {
      fix_column(j, bounds.upper);
    }
  }
}

}  // namespace tercet::lp::presolve
