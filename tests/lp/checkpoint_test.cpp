#include "parallel/checkpoint/checkpoint.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "lp/generate.hpp"
#include "lp/solve.hpp"
#include "parallel/one_rank.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/ranks.hpp"

namespace tercet::lp {
namespace {

using test::run_tercet;
using testing::HasSubstr;

Answer solve_saving(const Model& model, SolveOptions options, const CheckpointOptions& where,
                    Communicator& ranks) {
  Checkpoint checkpoint(where, Identity("lp", Saves::format), ranks);
  Saves saves(checkpoint, ranks);
  options.saves = &saves;
  Problem problem;
  problem.model = model;
  return solve(problem, options, ranks);
}

/// Gives each run a little longer than the last, so that stops fall in every phase on any machine.
Answer solve_in_slices(const Model& model, SolveOptions options, Communicator& ranks) {
  const test::ScratchFolder scratch(ranks);
  for (double seconds = 1e-4;; seconds *= 1.25) {
    options.simplex.deadline = Deadline(seconds);
    Answer answer = solve_saving(model, options, {scratch.path("saves")}, ranks);
    if (answer.solution.status != Status::time_limit) return answer;
  }
}

struct SavedCase {
  Recipe recipe;
  SimplexOptions simplex;
};

const std::array<SavedCase, 6> saved_cases{
    {{{.rows = 300, .columns = 700}, {.method = Method::dual}},
     {{.rows = 300, .columns = 700}, {.method = Method::primal}},
     {{.rows = 300, .columns = 700}, {.parallel = Parallel::columns}},
     {{.rows = 100, .columns = 4000}, {.parallel = Parallel::race, .threads = 2}},
     {{.rows = 300, .columns = 400, .entries_per_column = 300}, {.parallel = Parallel::columns}},
     {{.rows = 200, .columns = 300, .entries_per_column = 200}, {.method = Method::primal}}}};

TEST(LpCheckpoint, ARunInManySlicesProvesTheKnownStatusOnEveryPath) {
  for (auto [recipe, simplex] : saved_cases) {
    for (const Status status : {Status::optimal, Status::infeasible, Status::unbounded}) {
      recipe.status = status;
      const auto [model, optimum] = generate(recipe);
      const Solution solution = solve_in_slices(model, {.simplex = simplex}, *one_rank()).solution;
      EXPECT_EQ(solution.status, status);
      if (status != Status::optimal) continue;
      EXPECT_NEAR(solution.objective, optimum, 1e-7 * std::abs(optimum));
    }
  }
}

/// The last periodic save of a run that is not finished off is what a kill just before its end
/// leaves.
TEST(LpCheckpointOnRanks, SavingChangesNoPivotAndOtherRanksResumeNearTheEnd) {
  for (const auto& [recipe, simplex] : saved_cases) {
    const test::ScratchFolder scratch(test::world());
    const Generated known = generate(recipe);
    const SolveOptions options{.simplex = simplex};
    const int savers = std::min(test::world().size(), 2);
    std::int64_t unbroken = 0;
    test::on_rank_counts({savers}, [&](Communicator& ranks) {
      const Solution plain = solve_saving(known.model, options, {}, ranks).solution;
      unbroken = plain.statistics.iterations;
      EXPECT_EQ(solve_saving(known.model, options, {scratch.path("s"), 0}, ranks).solution.values,
                plain.values);
    });
    unbroken = test::world().broadcast_value(unbroken);
    test::on_rank_counts({1, 3}, [&](Communicator& ranks) {
      const Solution resumed =
          solve_saving(known.model, options, {scratch.path("s")}, ranks).solution;
      EXPECT_NEAR(resumed.objective, known.optimum, 1e-7 * std::abs(known.optimum));
      EXPECT_LE(resumed.statistics.iterations, 40 + unbroken / 4);
      EXPECT_EQ(resumed.statistics.first_order_iterations, 0);
    });
  }
}

TEST(LpCheckpointOnRanks, ASaveThatFailsEndsTheRunOnAllRanks) {
  test::on_rank_counts({1, 3}, [](Communicator& ranks) {
    for (const auto& [recipe, simplex] : saved_cases) {
      const test::ScratchFolder scratch(ranks);
      if (ranks.is_root())
        std::filesystem::create_directories(scratch.path("s/tercet-checkpoint.slot-0/x"));
      const Model model = generate(recipe).model;
      const SolveOptions options{.simplex = simplex};
      const auto run = [&] { solve_saving(model, options, {scratch.path("s"), 0}, ranks); };
      EXPECT_THAT(test::error_of(run, ExitCode::failed), HasSubstr("slot-0: cannot write"));
    }
  });
}

class LpCheckpointCommand : public testing::Test {
 protected:
  LpCheckpointCommand() {
    run_tercet({"generate", "lp", "--rows", "600", "--columns", "1500", "--out", model});
  }

  test::Outcome run_with(std::vector<std::string> words, int ranks = 0) {
    words.insert(words.begin(), {"lp", model, "--checkpoint", saves});
    return run_tercet(words, ranks);
  }

  test::ScratchFolder folder;
  std::string model = folder.path("m.mps");
  std::string saves = folder.path("saves");
};

TEST_F(LpCheckpointCommand, RefusesAnotherModelOrOtherOptionsAndClearsUpAtTheEnd) {
  EXPECT_EQ(run_with({"--time-limit", "0"}).code, 3);
  const test::Outcome other_options = run_with({"--max"});
  EXPECT_EQ(other_options.code, 2);
  EXPECT_THAT(other_options.err, HasSubstr("--max was false and is now true"));
  const std::string text = test::read_file(model);
  folder.write("m.mps", "* changed\n" + text);
  EXPECT_THAT(run_with({}).err, HasSubstr("the model was"));
  folder.write("m.mps", text);
  EXPECT_THAT(run_with({}).out, HasSubstr("Status: optimal"));
  EXPECT_TRUE(std::filesystem::is_empty(saves));
}

TEST_F(LpCheckpointCommand, ResumesAfterASignalOrAKill) {
  // The signal comes as soon as there is a save, or the run has ended.
  constexpr const char* script = R"(signal=$1 slot=$2/tercet-checkpoint.slot-0; shift 2; "$@" &
      while [ ! -e "$slot" ] && kill -0 $!; do sleep 0.002; done; kill -$signal $!; wait $!)";
  const double optimum = std::stod(test::read_file(model).substr(std::strlen("* Optimum:")));
  for (const auto& [signal, code] : {std::pair{"USR1", 3}, {"KILL", 137}}) {
    const test::Outcome first =
        test::run_program({"bash", "-c", script, "bash", signal, saves, test::tercet_command()[0],
                           "lp", model, "--checkpoint", saves, "--checkpoint-interval", "0"});
    EXPECT_THAT(first.code, testing::AnyOf(code, 0));
    const std::string out = run_with({}, 2).out;
    EXPECT_NEAR(std::stod(out.substr(out.rfind(' '))), optimum, 1e-7 * std::abs(optimum));
    EXPECT_TRUE(std::filesystem::is_empty(saves));
  }
}

}  // namespace
}  // namespace tercet::lp
