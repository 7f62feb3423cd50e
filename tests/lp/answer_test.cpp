#include <gtest/gtest.h>

#include <cmath>

#include "lp/answer/ranging.hpp"
#include "lp/generate.hpp"
#include "lp/solve.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::lp {
namespace {

Solution solution_of(const Model& model, const Basis& start = {}) {
  Problem problem;
  problem.model = model;
  return solve(problem, {.start = start}, *one_rank()).solution;
}

bool passes(const Model& model, Solution solution) {
  return check(model, solution, *one_rank(), 1).acceptable();
}

/// min -5 x - 4 y with 3 x + 2 y <= 12 and x + 2 y <= 8: x = 2, y = 3, duals -1.5 and -0.5.
Model two_by_two() {
  return {{2, {0, 2, 4}, {0, 1, 0, 1}, {3, 1, 2, 2}},
          {-5, -4},
          0,
          {0, 0},
          {infinity, infinity},
          {-infinity, -infinity},
          {12, 8}};
}

Solution claim(Status status, std::vector<double> values, std::vector<double> duals_or_ray) {
  Solution solution;
  solution.status = status;
  solution.values = std::move(values);
  (status == Status::optimal ? solution.row_duals : solution.ray) = std::move(duals_or_ray);
  return solution;
}

TEST(AnswerCheck, AcceptsOnlyATrueOptimum) {
  const auto optimal = [](std::vector<double> x, std::vector<double> y) {
    return passes(two_by_two(), claim(Status::optimal, std::move(x), std::move(y)));
  };
  EXPECT_TRUE(optimal({2, 3}, {-1.5, -0.5}));
  EXPECT_FALSE(optimal({2.0001, 3}, {-1.5, -0.5}));  // outside the rows
  EXPECT_FALSE(optimal({1.9999, 3}, {-1.5, -0.5}));  // a gap
  EXPECT_FALSE(optimal({4, 0}, {-5.0 / 3, 0}));      // y would still pay
  EXPECT_FALSE(optimal({2, std::nan("")}, {-1.5, -0.5}));
  EXPECT_FALSE(optimal({2, 3}, {}));
}

TEST(AnswerCheck, AcceptsOnlyATrueFarkasRay) {
  Model model = two_by_two();
  model.row_lower[1] = 13;
  model.row_upper[1] = infinity;
  EXPECT_TRUE(passes(model, claim(Status::infeasible, {}, {-1, 1})));
  EXPECT_FALSE(passes(model, claim(Status::infeasible, {}, {-0.9, 1})));
  EXPECT_FALSE(passes(model, claim(Status::infeasible, {}, {0, 0})));
  model.row_lower[1] = 12;
  EXPECT_FALSE(passes(model, claim(Status::infeasible, {}, {-1, 1})));
}

TEST(AnswerCheck, AcceptsOnlyATrueRayFromAFeasiblePoint) {
  Model model = two_by_two();
  model.column_lower[1] = -infinity;
  model.cost = {-5, -3};
  EXPECT_TRUE(passes(model, claim(Status::unbounded, {0, 0}, {2, -3})));
  EXPECT_FALSE(passes(model, claim(Status::unbounded, {9, 0}, {2, -3})));
  EXPECT_FALSE(passes(model, claim(Status::unbounded, {0, 0}, {2, -2.9})));
  EXPECT_FALSE(passes(model, claim(Status::unbounded, {0, 0}, {2, -4})));
}

void expect_range(Interval range, double lower, double upper) {
  EXPECT_NEAR(range.lower, lower, 1e-12);
  EXPECT_NEAR(range.upper, upper, 1e-12);
}

TEST(Ranging, MatchesTheTextbookValues) {
  const Ranges ranges =
      sensitivity_ranges(two_by_two(), solution_of(two_by_two()), {}).value_or(Ranges{});
  expect_range(ranges.costs.at(0), -6, -2);
  expect_range(ranges.costs.at(1), -10, -10.0 / 3);
  expect_range(ranges.row_bounds.at(0), 8, 24);
  expect_range(ranges.row_bounds.at(1), 4, 12);
}

/// `change` puts a number into the model. The basis must stay optimal inside the range, and
/// stop being so just beyond it.
template <class Change>
void expect_tight(const Model& model, const Solution& optimum, Interval range, double now,
                  Change change) {
  const auto keeps_basis = [&](double number) {
    Model changed = model;
    change(changed, number);
    const Solution solution = solution_of(changed, optimum.basis);
    return solution.status == Status::optimal && solution.statistics.iterations == 0 &&
           solution.basis.columns == optimum.basis.columns &&
           solution.basis.rows == optimum.basis.rows;
  };
  for (const double side : {-1.0, 1.0}) {
    const double end = side < 0 ? range.lower : range.upper;
    EXPECT_TRUE(keeps_basis(std::isinf(end) ? now + 100 * side : now + 0.99 * (end - now)));
    EXPECT_TRUE(std::isinf(end) || !keeps_basis(end + 0.1 * side));
  }
}

TEST(Ranging, EndsExactlyWhereTheBasisStopsBeingOptimal) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Model model =
        generate({.rows = 8, .columns = 12, .entries_per_column = 3, .seed = seed}).model;
    const Solution optimum = solution_of(model, solution_of(model).basis);
    const Ranges ranges = sensitivity_ranges(model, optimum, {}).value_or(Ranges{});
    for (Index j = 0; j < model.columns(); ++j) {
      expect_tight(model, optimum, ranges.costs.at(j), model.cost[j],
                   [j](Model& changed, double cost) { changed.cost[j] = cost; });
    }
    for (Index i = 0; i < model.rows(); ++i) {
      if (optimum.basis.rows[i] != BasisStatus::at_upper || model.row_lower[i] > -infinity)
        continue;
      expect_tight(model, optimum, ranges.row_bounds.at(i), model.row_upper[i],
                   [i](Model& changed, double bound) { changed.row_upper[i] = bound; });
    }
  }
}

}  // namespace
}  // namespace tercet::lp
