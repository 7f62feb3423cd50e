#include "lp/presolve/presolve.hpp"

#include <algorithm>
#include <array>

#include "core/stage_timer.hpp"
#include "lp/presolve/reducer.hpp"

namespace tercet::lp::presolve {
namespace {

/// Presolve may walk each entry this many times.
constexpr std::int64_t walks_allowed = 200;
/// The share of the rows and columns that must have gone before a rule is tried again.
constexpr double share_after_success = 0.01;
constexpr double share_after_failure = 0.1;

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
    std::array<GlobalRule, 4> rules{{{&Schedule::substitute_columns},
                                     {&Schedule::fix_dominated_columns},
                                     {&Schedule::merge_parallel_lines},
                                     {&Schedule::absorb_slacks}}};
    for (bool ran = true; ran;) {
      ran = false;
      for (GlobalRule& rule : rules) ran = run_if_promising(rule) || ran;
    }
    box_columns();
  }

 private:
  struct GlobalRule {
    void (Schedule::*apply)();
    double lines_before = infinity;
    bool was_fruitful = true;
  };

  [[nodiscard]] bool has_budget() const {
    return !reducer_.has_no_optimum && model_.matrix.work() <= work_limit_;
  }
  [[nodiscard]] bool may_go_on() const { return has_budget() && !deadline_.passed(); }

  /// A rule that walks the whole model runs again only once enough has changed since it last began:
  /// a little if it found anything then, and much if it did not.
  bool run_if_promising(GlobalRule& rule) {
    const Index lines = model_.lines_left();
    const double needed = rule.was_fruitful ? share_after_success : share_after_failure;
    if (!may_go_on() || lines >= (1 - needed) * rule.lines_before) return false;
    rule.lines_before = lines;
    (this->*rule.apply)();
    simplify();
    rule.was_fruitful = model_.lines_left() < (1 - 0.2 * share_after_success) * lines;
    return true;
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

  void fix_dominated_columns() { reducer_.fix_dominated_columns(); }

  void merge_parallel_lines() {
    reducer_.merge_parallel_rows();
    reducer_.merge_parallel_columns();
  }

  /// Short columns go first, since they cause the least fill-in.
  void substitute_columns() {
    std::vector<std::pair<Index, Index>> candidates;
    for (Index j = 0; j < model_.columns(); ++j) {
      if (model_.has_column(j) && reducer_.may_be_substituted(j)) {
        candidates.emplace_back(model_.matrix.column_size(j), j);
      }
    }
    std::ranges::sort(candidates);
    for (const auto& [size, j] : candidates) {
      if (has_budget()) reducer_.substitute_if_free(j);
    }
  }

  void absorb_slacks() {
    for (Index j = 0; j < model_.columns() && has_budget(); ++j) {
      if (model_.matrix.column_size(j) == 1) reducer_.absorb_if_slack(j);
    }
  }

  /// One column's box can close another's.
  void box_columns() {
    constexpr int most_passes = 3;
    for (int pass = 0; pass < most_passes && may_go_on(); ++pass) {
      Index boxed = 0;
      for (Index j = 0; j < model_.columns(); ++j) {
        if (model_.has_column(j) && has_budget() && reducer_.box_column(j)) ++boxed;
      }
      if (boxed <= share_after_success * model_.lines_left()) return;
    }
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
