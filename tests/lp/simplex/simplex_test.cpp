#include "lp/simplex/simplex.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "core/random.hpp"
#include "lp/answer/check.hpp"
#include "lp/generate.hpp"
#include "lp/simplex/attempt.hpp"
#include "lp/simplex/race.hpp"
#include "parallel/one_rank.hpp"
#include "support/ranks.hpp"
#include "support/vector_targets.hpp"

namespace tercet::lp {
namespace {

using Kind = Approach::Kind;

const std::vector<Approach> every_approach{{Kind::dual},         {Kind::primal},
                                           {Kind::guided},       {Kind::dual, true},
                                           {Kind::primal, true}, {Kind::guided, true}};

Attempt attempt_alone(const Model& model, const Approach& approach) {
  const ScaledModel scaled(model);
  return attempt({model, scaled, {}, {}}, approach, *one_rank(), 1,
                 [](std::int64_t) { return true; });
}

void expect_proven(const Recipe& recipe, const Generated& known, Solution solution) {
  SCOPED_TRACE("seed " + std::to_string(recipe.seed) + ", " + solution.statistics.method);
  EXPECT_EQ(solution.status, recipe.status);
  EXPECT_TRUE(check(known.model, solution, *one_rank(), 1).acceptable());
  if (recipe.status != Status::optimal) return;
  EXPECT_NEAR(solution.objective, known.optimum, 1e-7 * (1 + std::abs(known.optimum)));
}

/// Tall, square and wide; plain and degenerate; well and badly scaled; with each status.
Recipe varied_recipe(std::uint64_t seed) {
  Random random(seed);
  constexpr Status statuses[] = {Status::optimal, Status::infeasible, Status::optimal,
                                 Status::unbounded};
  const bool is_wide = seed % 5 == 0;
  return {.rows = static_cast<Index>(2 + random.below(is_wide ? 30 : 90)),
          .columns = static_cast<Index>(2 + random.below(is_wide ? 3000 : 150)),
          .entries_per_column = random.uniform(1.5, 8),
          .degeneracy = random.chance(0.5) ? 0.8 : 0.05,
          .scale_exponent = random.chance(0.3) ? 6 : 0,
          .status = statuses[seed % 4],
          .seed = seed};
}

TEST(Simplex, EveryApproachProvesTheAnswerThatAModelWasBuiltAround) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    const Recipe recipe = varied_recipe(seed);
    const Generated known = generate(recipe);
    for (const Approach& approach : every_approach) {
      expect_proven(recipe, known, attempt_alone(known.model, approach).solution);
    }
  }
}

TEST(Simplex, SolvesOnEveryVectorTarget) {
  const Recipe recipe{.rows = 150, .columns = 333, .entries_per_column = 6};
  const Generated known = generate(recipe);
  test::on_each_vector_target([&] {
    for (const Approach& approach : every_approach) {
      expect_proven(recipe, known, attempt_alone(known.model, approach).solution);
    }
  });
}

TEST(Simplex, TakesModelsWithNoRowsOrNoColumns) {
  Model no_rows{{}, {1, -2}, 0, {3, 0}, {4, 5}, {}, {}};
  no_rows.matrix.start = {0, 0, 0};
  Model no_columns{{}, {}, 7, {}, {}, {-1}, {1}};
  no_columns.matrix.rows = 1;
  for (const Approach& approach : every_approach) {
    EXPECT_EQ(attempt_alone(no_rows, approach).solution.objective, -7);
    EXPECT_EQ(attempt_alone(no_columns, approach).solution.objective, 7);
    EXPECT_EQ(attempt_alone({}, approach).solution.status, Status::optimal);
  }
}

TEST(Simplex, CountsAStepToTheOtherBoundAsAFlip) {
  const Model roomy{{1, {0, 1, 2}, {0, 0}, {1, 1}}, {-1, -2}, 0, {0, 0}, {1, 1}, {-infinity}, {5}};
  const Solution solution = attempt_alone(roomy, {Approach::Kind::primal}).solution;
  EXPECT_EQ(solution.objective, -3);
  EXPECT_EQ(solution.statistics.flips, 2);
  EXPECT_EQ(solution.statistics.iterations, 0);
}

TEST(Simplex, SolvesBealesCyclingExample) {
  const Model beale{{3,
                     {0, 2, 4, 7, 9},
                     {0, 1, 0, 1, 0, 1, 2, 0, 1},
                     {0.25, 0.5, -60, -90, -0.04, -0.02, 1, 9, 3}},
                    {-0.75, 150, -0.02, 6},
                    0,
                    std::vector(4, 0.0),
                    std::vector(4, infinity),
                    std::vector(3, -infinity),
                    {0, 0, 1}};
  for (const Approach& approach : every_approach) {
    EXPECT_NEAR(attempt_alone(beale, approach).solution.objective, -0.05, 1e-12);
  }
}

TEST(Simplex, NeedsNoIterationFromTheOptimalBasis) {
  const Generated known = generate({.rows = 80, .columns = 160});
  const Solution cold = simplex(known.model, {}, {}, *one_rank());
  const Solution warm = simplex(known.model, {}, cold.basis, *one_rank());
  EXPECT_GT(cold.statistics.iterations, 0);
  EXPECT_EQ(warm.statistics.iterations, 0);
  EXPECT_NEAR(warm.objective, cold.objective, 1e-9 * std::abs(cold.objective));
}

TEST(Simplex, RepairsAStartingBasisOfRandomStatuses) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Recipe recipe = varied_recipe(seed);
    const Generated known = generate(recipe);
    Random random(seed);
    Basis start{std::vector<BasisStatus>(known.model.columns()),
                std::vector<BasisStatus>(known.model.rows())};
    for (auto* statuses : {&start.columns, &start.rows}) {
      for (BasisStatus& status : *statuses) status = static_cast<BasisStatus>(random.below(4));
    }
    const SimplexOptions options{.method = static_cast<Method>(seed % 3)};
    expect_proven(recipe, known, simplex(known.model, options, start, *one_rank()));
  }
}

TEST(Simplex, TheGuidedStartSavesMostPivots) {
  const Generated known = generate({.rows = 300, .columns = 900, .entries_per_column = 6});
  const auto pivots = [&](Kind kind) {
    return attempt_alone(known.model, {kind}).solution.statistics.iterations;
  };
  EXPECT_LT(2 * pivots(Kind::guided), pivots(Kind::dual));
}

TEST(Simplex, ThreadsSplitThePricingColumns) {
  const Recipe recipe{.rows = 60, .columns = 3000, .entries_per_column = 45};
  const Generated known = generate(recipe);
  const SimplexOptions options{.method = Method::dual, .parallel = Parallel::columns, .threads = 3};
  expect_proven(recipe, known, simplex(known.model, options, {}, *one_rank()));
}

TEST(SimplexOnRanks, SplitColumnsGiveEveryRankTheSameProvenAnswer) {
  test::on_rank_counts({1, 2, 3}, [](Communicator& ranks) {
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Recipe recipe = varied_recipe(seed);
      const Generated known = generate(recipe);
      const ScaledModel scaled(known.model);
      for (const Approach& approach : every_approach) {
        const Attempt outcome = attempt({known.model, scaled, {}, {}}, approach, ranks, 1,
                                        [](std::int64_t) { return true; });
        expect_proven(recipe, known, outcome.solution);
        std::vector<double> values = outcome.solution.values;
        ranks.broadcast_resizing(values);
        EXPECT_EQ(values, outcome.solution.values);
      }
    }
  });
}

TEST(SimplexOnRanks, TheRaceGoesToTheLeastCountedWorkWhateverTheTiming) {
  const std::span approaches = std::span(every_approach).first(3);
  test::on_each_rank_count([&](Communicator& ranks) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      const Model model = generate(varied_recipe(seed)).model;
      std::vector<Attempt> alone;
      for (const Approach& approach : approaches) alone.push_back(attempt_alone(model, approach));
      const Solution expected = std::ranges::min(alone, {}, &Attempt::work).solution;
      const Solution won = race({model, ScaledModel(model), {}, {}}, approaches, ranks).solution;
      EXPECT_EQ(won.statistics.method, expected.statistics.method);
      EXPECT_EQ(won.values, expected.values);
      EXPECT_EQ(won.ray, expected.ray);
    }
  });
}

TEST(SimplexOnRanks, ADeadlineOnTheFirstRankStopsAllWithABasis) {
  const Model model = generate({.rows = 300, .columns = 900}).model;
  test::on_rank_counts({1, 3}, [&](Communicator& ranks) {
    for (const Parallel parallel : {Parallel::columns, Parallel::race}) {
      const bool is_late = ranks.is_root() || parallel == Parallel::race;
      const SimplexOptions options{.parallel = parallel,
                                   .deadline = is_late ? Deadline(0) : Deadline()};
      const Solution solution = simplex(model, options, {}, ranks);
      EXPECT_EQ(solution.status, Status::time_limit);
      EXPECT_EQ(std::ranges::count(solution.basis.columns, BasisStatus::basic) +
                    std::ranges::count(solution.basis.rows, BasisStatus::basic),
                model.rows());
    }
  });
}

}  // namespace
}  // namespace tercet::lp
