#include "lp/solve.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "core/random.hpp"
#include "lp/dense/dense.hpp"
#include "lp/generate.hpp"
#include "lp/interval.hpp"
#include "parallel/one_rank.hpp"
#include "support/ranks.hpp"
#include "support/vector_targets.hpp"

namespace tercet::lp {
namespace {

constexpr std::array all_outcomes{Status::optimal, Status::infeasible, Status::unbounded};

Answer solve_model(const Model& model, const SolveOptions& options, Communicator& ranks) {
  Problem problem;
  problem.model = model;
  return solve(problem, options, ranks);
}

/// Every nonbasic variable rests on the bound that it names, and every basic one has a zero dual.
void expect_basis_matches(const Model& model, const Solution& solution) {
  Index basic = 0;
  const auto expect = [&](BasisStatus status, Interval bounds, double value, double dual) {
    if (status == BasisStatus::basic) {
      ++basic;
      EXPECT_NEAR(dual, 0, 1e-5);
    } else {
      EXPECT_TRUE(status != BasisStatus::at_zero || bounds.is_free());
      EXPECT_NEAR(value, resting_value(bounds, status), 1e-5);
    }
  };
  for (Index j = 0; j < model.columns(); ++j) {
    expect(solution.basis.columns[j], column_bounds(model, j), solution.values[j],
           solution.reduced_costs[j]);
  }
  for (Index i = 0; i < model.rows(); ++i) {
    expect(solution.basis.rows[i], row_bounds(model, i), solution.activities[i],
           solution.row_duals[i]);
  }
  EXPECT_EQ(basic, model.rows());
}

Answer expect_known_answer(const Recipe& recipe, const SolveOptions& options, Communicator& ranks) {
  SCOPED_TRACE(fmt::format("seed {}, {} x {}, status {}, presolve {}", recipe.seed, recipe.rows,
                           recipe.columns, static_cast<int>(recipe.status), options.presolve));
  const auto [model, optimum] = generate(recipe);
  Answer answer = solve_model(model, options, ranks);
  EXPECT_EQ(answer.solution.status, recipe.status);
  if (recipe.status == Status::optimal && answer.solution.status == Status::optimal) {
    EXPECT_NEAR(answer.solution.objective, optimum, 1e-7 * (1 + std::abs(optimum)));
    expect_basis_matches(model, answer.solution);
  }
  return answer;
}

Recipe varied_recipe(std::uint64_t seed, Index largest) {
  Random random(seed, 1);
  return {.rows = static_cast<Index>(1 + random.below(largest)),
          .columns = static_cast<Index>(1 + random.below(2 * largest)),
          .entries_per_column = random.uniform(1, 4),
          .degeneracy = random.chance(0.5) ? 0.5 : 0.05,
          .seed = seed};
}

/// Short rows and columns with few distinct values meet every rule, alone and in chains.
TEST(Presolve, GivesAnOptimalBasisOfTheOriginalWithNoFurtherPivots) {
  std::int64_t lines = 0;
  std::int64_t left = 0;
  for (std::uint64_t seed = 0; seed < 6000; ++seed) {
    const Recipe recipe = varied_recipe(seed, seed % 3 == 0 ? 40 : 8);
    const Answer answer = expect_known_answer(recipe, {}, *one_rank());
    ASSERT_EQ(answer.attempts, 1) << seed;
    const Answer again = expect_known_answer(recipe, {.start = answer.solution.basis}, *one_rank());
    ASSERT_EQ(again.solution.statistics.iterations, 0) << seed;
    lines += recipe.rows + recipe.columns;
    left += answer.presolved_rows + answer.presolved_columns;
  }
  EXPECT_LT(left, lines / 2);
}

TEST(Solve, ProvesTheKnownStatusWithAndWithoutPresolve) {
  for (std::uint64_t seed = 0; seed < 450; ++seed) {
    Recipe recipe = varied_recipe(seed, 60);
    recipe.status = all_outcomes[seed % 3];
    recipe.scale_exponent = seed % 2 == 0 ? 8 : 0;
    for (const bool presolve : {true, false})
      expect_known_answer(recipe, {.presolve = presolve}, *one_rank());
  }
}

TEST(Solve, CallsCrossedBoundsInfeasibleByName) {
  Problem problem;
  problem.model = generate({.rows = 2, .columns = 1}).model;
  problem.column_names.push_back("tank");
  problem.model.column_lower[0] = 3;
  problem.model.column_upper[0] = 2;
  const Answer answer = solve(problem, {}, *one_rank());
  EXPECT_EQ(answer.solution.status, Status::infeasible);
  EXPECT_EQ(answer.crossed_bounds, "column 'tank'");
}

TEST(Solve, StopsAtTheDeadlineOnEveryPath) {
  for (const Model& model : {generate({}).model, generate_dense(150, 150, 0.25, 1)}) {
    for (const bool presolve : {true, false}) {
      const SolveOptions options{.simplex = {.deadline = Deadline(0)}, .presolve = presolve};
      EXPECT_EQ(solve_model(model, options, *one_rank()).solution.status, Status::time_limit);
    }
  }
}

/// This model's likely columns make a basis whose inverse has entries of 1e22.
TEST(Solve, KeepsTheEstimatesLeadWhenItsBasisIsNearlySingular) {
  const Answer answer =
      expect_known_answer({.rows = 2000, .columns = 20'000, .seed = 3},
                          {.simplex = {.parallel = Parallel::columns}}, *one_rank());
  EXPECT_LT(answer.solution.statistics.iterations, 15'000);
}

TEST(SolveOnRanks, ProvesTheKnownStatusWithSplitColumnsAndInARace) {
  test::on_rank_counts({1, 2, 3}, [](Communicator& ranks) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      Recipe recipe = varied_recipe(seed, 80);
      recipe.status = all_outcomes[seed % 3];
      const Parallel parallel = seed < 6 ? Parallel::columns : Parallel::race;
      expect_known_answer(recipe, {.simplex = {.parallel = parallel}, .presolve = seed % 2 == 0},
                          ranks);
    }
  });
}

Recipe dense_recipe(std::uint64_t seed) {
  Recipe recipe = varied_recipe(seed, 100);
  recipe.rows += 100;
  recipe.columns += 100;
  recipe.entries_per_column = seed % 4 == 0 ? recipe.rows / 2 : recipe.rows;
  recipe.status = all_outcomes[seed % 3];
  recipe.scale_exponent = seed % 5 == 0 ? 8 : 0;
  return recipe;
}

void expect_dense_path_suffices(const Answer& answer) {
  EXPECT_EQ(answer.solution.statistics.method, "dense simplex");
  EXPECT_EQ(answer.attempts, 1);
}

TEST(DensePath, ProvesTheKnownStatusByItselfOnEveryVectorTarget) {
  test::on_each_vector_target([] {
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
      SCOPED_TRACE(seed);
      const SimplexOptions simplex{.method = seed % 2 == 0 ? Method::automatic : Method::primal};
      expect_dense_path_suffices(
          expect_known_answer(dense_recipe(seed), {.simplex = simplex}, *one_rank()));
    }
  });
}

TEST(DensePath, AgreesWithTheSparseSimplexInFarFewerPivots) {
  for (const double negative_share : {0.0, 0.25, 0.5}) {
    const Model model = generate_dense(300, 400, negative_share, 2);
    const Solution sparse = simplex(model, {.method = Method::dual}, {}, *one_rank());
    const Answer answer = solve_model(model, {.simplex = {.threads = 3}}, *one_rank());
    expect_dense_path_suffices(answer);
    EXPECT_NEAR(answer.solution.objective / sparse.objective, 1, 1e-10);
    EXPECT_LT(answer.solution.statistics.iterations, sparse.statistics.iterations / 2);
  }
}

TEST(DensePath, GrowsItsWorkingSetFromAnyWarmStart) {
  const Model model = generate_dense(200, 300, 0.25, 3);
  const Solution cold = solve_model(model, {}, *one_rank()).solution;
  EXPECT_EQ(solve_model(model, {.start = cold.basis}, *one_rank()).solution.statistics.iterations,
            0);
  for (const BasisStatus everywhere : {BasisStatus::basic, BasisStatus::at_upper}) {
    const Basis start{std::vector(300, everywhere), std::vector(200, everywhere)};
    const Answer answer = solve_model(model, {.start = start}, *one_rank());
    expect_dense_path_suffices(answer);
    EXPECT_NEAR(answer.solution.objective / cold.objective, 1, 1e-10);
  }
}

TEST(DensePathOnRanks, ProvesTheKnownStatusByItself) {
  test::on_rank_counts({2, 3}, [](Communicator& ranks) {
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
      const SimplexOptions simplex{.method = seed % 2 == 0 ? Method::automatic : Method::primal};
      expect_dense_path_suffices(
          expect_known_answer(dense_recipe(seed), {.simplex = simplex}, ranks));
    }
  });
}

}  // namespace
}  // namespace tercet::lp
