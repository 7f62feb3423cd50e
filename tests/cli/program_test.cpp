#include "support/program.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace tercet::test {
namespace {

using testing::HasSubstr;

TEST(Program, HelpListsCommandsAndGivesExamples) {
  EXPECT_THAT(run_tercet({"--help"}).out, HasSubstr("info"));
  const Outcome help = run_tercet({"info", "--help"});
  EXPECT_EQ(help.code, 0);
  EXPECT_THAT(help.out, testing::AllOf(HasSubstr("--threads"), HasSubstr("Examples:")));
}

TEST(Program, BadUsageExitsWithTwoAndNamesTheCause) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{}, "no command"},
      {{"frobnicate"}, "'frobnicate'"},
      {{"info", "--thread", "2"}, "--thread"},
      {{"info", "--threads", "0"}, "--threads '0'"},
      {{"info", "stray"}, "'stray'"},
      {{"info", "--gpus", "1"}, "GPU"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = run_tercet(arguments);
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST(Program, ReportsEveryRank) {
  const ScratchFolder folder;
  const Outcome outcome = run_tercet({"info", "--report", folder.path("report.json")}, 3);
  EXPECT_THAT(outcome.out, HasSubstr("rank 2: host"));
  const auto report = nlohmann::json::parse(read_file(folder.path("report.json")));
  EXPECT_GT(report["seconds"], 0);
  ASSERT_EQ(report["ranks"].size(), 3U);
  EXPECT_GT(report["ranks"][2]["peak_memory_bytes"], 0);
}

TEST(Program, RanksWithDifferentArgumentsStopWithOneMessage) {
  const std::string program = tercet_command().front();
  const Outcome outcome = run_tercet({"info", ":", "-n", "1", program, "info", "--quiet"}, 2);
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("different arguments"));
  EXPECT_EQ(outcome.err.find("tercet:"), outcome.err.rfind("tercet:"));
}

TEST(Program, RefusesALauncherThatMpiDidNotJoinUnlessCopiesAreWanted) {
  std::vector<std::string> words{"env", "LSAN_OPTIONS=detect_leaks=0", "SLURM_STEP_NUM_TASKS=2",
                                 tercet_command().front(), "info"};
  EXPECT_THAT(run_program(words).err, HasSubstr("started 2 processes but MPI sees 1"));
  words.emplace_back("--no-mpi");
  EXPECT_EQ(run_program(words).code, 0);
}

}  // namespace
}  // namespace tercet::test
