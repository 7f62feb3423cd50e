#include "lp/presolve/presolve.hpp"

#include <algorithm>

#include "core/stage_timer.hpp"
#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// Presolve may walk each entry this many times.
constexpr std::int64_t walks_allowed = 200;
/// Another round is worth its time if the last one removed this share of rows and columns.
constexpr double worthwhile_share = 0.01;

/// Applies the rules from the cheapest to the dearest, and goes back to the cheap ones after each.
class Schedule {
 public:
  Schedule(Reducer& reducer, const Deadline& deadline)
      : reducer_(reducer),
        model_(reducer.model),
        deadline_(deadline),
        work_limit_(walks_allowed * (std::int64_t{model_.matrix.entries()} + model_.lines_left())) {
  }

  void run() {
    simplify();
    for (Index before = 0; may_go_on() && is_progress_since(before);) {
      before = model_.lines_left();
      substitute_columns();
      apply(&Reducer::fix_dominated_columns);
      apply(&Reducer::merge_parallel_rows);
      apply(&Reducer::merge_parallel_columns);
      substitute_columns();
      absorb_slacks();
    }
  }

 private:
  [[nodiscard]] bool has_budget() const {
    return !reducer_.has_no_optimum && model_.matrix.work() <= work_limit_;
  }
  [[nodiscard]] bool may_go_on() const { return has_budget() && !deadline_.passed(); }

  [[nodiscard]] bool is_progress_since(Index before) const {
    return before == 0 ? model_.lines_left() > 0
                       : before - model_.lines_left() > worthwhile_share * before;
  }

  /// The rules that look at one row or one column, until nothing changes.
  void simplify() {
    while (!(model_.changed_rows.empty() && model_.changed_columns.empty()) && may_go_on()) {
      for (const Index i : model_.changed_rows.take()) {
        if (model_.has_row(i) && has_budget()) reducer_.reduce_row(i);
      }
      for (const Index j : model_.changed_columns.take()) {
        if (model_.has_column(j) && has_budget()) reducer_.reduce_column(j);
      }
    }
  }

  void apply(void (Reducer::*rule)()) {
    if (!may_go_on()) return;
    (reducer_.*rule)();
    simplify();
  }

  /// Short columns go first, since they cause the least fill-in.
  void substitute_columns() {
    if (!may_go_on()) return;
    std::vector<std::pair<Index, Index>> candidates;
    for (Index j = 0; j < model_.columns(); ++j) {
      if (model_.has_column(j) && reducer_.is_implied_free(j)) {
        candidates.emplace_back(model_.matrix.column_size(j), j);
      }
    }
    std::ranges::sort(candidates);
    for (const auto& [size, j] : candidates) {
      if (has_budget()) reducer_.substitute_if_free(j);
    }
    simplify();
  }

  void absorb_slacks() {
    for (Index j = 0; j < model_.columns() && has_budget(); ++j) {
      if (model_.matrix.column_size(j) == 1) reducer_.absorb_if_slack(j);
    }
    simplify();
  }

  Reducer& reducer_;
  WorkingModel& model_;
  const Deadline& deadline_;
  std::int64_t work_limit_;
};

}  // namespace

std::optional<Reduced> reduce(const Model& model, const Deadline& deadline) {
  const StageTimer timer("presolve");
  Reducer reducer(model);
  Schedule(reducer, deadline).run();
  if (reducer.has_no_optimum || deadline.passed()) return std::nullopt;
  History& history = reducer.history;
  Model smaller = reducer.model.extract(history.kept_rows, history.kept_columns);
  return Reduced{std::move(smaller), std::move(history)};
}

}  // namespace tercet::lp::presolve
