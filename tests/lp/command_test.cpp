#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "support/files.hpp"
#include "support/program.hpp"

namespace tercet::lp {
namespace {

using nlohmann::json;
using test::run_tercet;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr std::string_view workshop = R"(Maximize
 gain: 5 chairs + 4 tables + @stools
Subject To
 wood: 3 chairs + 2 tables + 2 @stools <= 12
 hours: chairs + 2 tables <= 8
End
)";

double number_after(const std::string& text, const std::string& label) {
  const auto at = text.find(label);
  return at == std::string::npos ? std::nan("") : std::stod(text.substr(at + label.size()));
}

class LpCommand : public testing::Test {
 protected:
  json read_json(std::string_view name) { return json::parse(test::read_file(folder.path(name))); }

  json solution_of(std::string_view text) {
    EXPECT_EQ(
        run_tercet({"lp", folder.write("m", text), "--solution", folder.path("s.json"), "--ranges"})
            .code,
        0);
    return read_json("s.json");
  }

  /// Returns the iterations.
  int solve_with(const std::string& path, const char* flag, const std::string& basis) {
    EXPECT_EQ(
        run_tercet({"lp", path, "--presolve", "off", flag, basis, "--report", folder.path("r")})
            .code,
        0);
    return read_json("r")["result"]["iterations"];
  }

  test::ScratchFolder folder;
  std::string model = folder.write("workshop.lp", workshop);
};

TEST_F(LpCommand, PrintsStatusAndObjectiveInTheSenseAskedFor) {
  EXPECT_EQ(run_tercet({"lp", model}).out, "Status: optimal\nObjective: 22.0000000000000\n");
  EXPECT_EQ(number_after(run_tercet({"lp", model, "--min"}).out, "Objective:"), 0);
  EXPECT_EQ(number_after(run_tercet({"lp", "-"}, 2, model).out, "Objective:"), 22);
}

TEST_F(LpCommand, WritesDualsAndRangesInTheModelsOwnSense) {
  const json solution = solution_of(workshop);
  EXPECT_EQ(solution["format"], 1);
  EXPECT_NEAR(solution["rows"][0]["dual"], 1.5, 1e-12);
  EXPECT_EQ(solution["rows"][0]["status"], "upper");
  EXPECT_NEAR(solution["columns"][1]["value"], 3, 1e-12);
  const json& stools = solution["columns"][2];
  EXPECT_NEAR(stools["reduced_cost"], -2, 1e-12);
  EXPECT_TRUE(stools["cost_from"].is_null());
  EXPECT_NEAR(stools["cost_to"], 3, 1e-12);
}

TEST_F(LpCommand, QuotesNamesThatATableWouldMisread) {
  const std::string text = run_tercet({"lp", model, "--solution", "-"}).out;
  EXPECT_THAT(text, ContainsRegex("\nchairs +basic +[12]"));
  EXPECT_THAT(text, ContainsRegex("\n\"@stools\" +lower +0 "));
}

TEST_F(LpCommand, WritesRaysEvenWherePresolveSeesTheOutcome) {
  const json infeasible = solution_of("min\n x\nst\n a: x >= 2\n b: x <= 1\nend");
  EXPECT_EQ(infeasible["status"], "infeasible");
  EXPECT_EQ(infeasible["rows"][0]["ray"], 1);
  EXPECT_EQ(infeasible["rows"][1]["ray"], -1);
  const json unbounded = solution_of("max\n x\nst\n a: x - y <= 2\nend");
  EXPECT_EQ(unbounded["status"], "unbounded");
  EXPECT_EQ(unbounded["columns"][0]["ray"], 1);
}

TEST_F(LpCommand, SolvesModelsWithNoRowsOrNoColumns) {
  EXPECT_EQ(solution_of("min\n 7\nend")["objective"], 7);
  EXPECT_EQ(solution_of("max\n 2 x\nbounds\n x <= 3\nend")["objective"], 6);
  EXPECT_EQ(solution_of("max\n 2 x\nend")["status"], "unbounded");
  EXPECT_EQ(solution_of("ROWS\n G a\nCOLUMNS\nRHS\n b a 1\nENDATA")["status"], "infeasible");
}

TEST_F(LpCommand, RefusesIntegersUnlessRelaxed) {
  const std::string integer = folder.write("i.lp", "max\n x\nst\n 2 x <= 3\ngeneral\n x\nend");
  const test::Outcome refused = run_tercet({"lp", integer});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.err, HasSubstr("i.lp: column 'x' is integer"));
  EXPECT_EQ(number_after(run_tercet({"lp", integer, "--relax"}).out, "Objective:"), 1.5);
}

TEST_F(LpCommand, KeepsItsInputsAndOutputsApart) {
  EXPECT_EQ(run_tercet({"lp", model, "--solution", model}).code, 2);
  EXPECT_EQ(run_tercet({"lp", model, "--write-basis", model}).code, 2);
  EXPECT_EQ(
      run_tercet({"lp", model, "--solution", folder.path("a"), "--write-basis", folder.path("./a")})
          .code,
      2);
  EXPECT_EQ(test::read_file(model), workshop);
}

TEST_F(LpCommand, RefusesALineWithoutEnd) {
  const test::Outcome outcome = run_tercet({"lp", "/dev/zero"});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("line 1: over 128 MiB long"));
}

TEST_F(LpCommand, SaysSoInTheSolutionFileAtTheTimeLimit) {
  const test::Outcome outcome =
      run_tercet({"lp", model, "--time-limit", "0", "--solution", folder.path("s.json")});
  EXPECT_EQ(outcome.code, 3);
  EXPECT_EQ(outcome.out, "Status: time limit\n");
  EXPECT_EQ(read_json("s.json")["status"], "time limit");
}

TEST_F(LpCommand, RestartsFromItsOwnBasisWithNoPivots) {
  const std::string generated = folder.path("g.mps");
  run_tercet({"generate", "lp", "--out", generated});
  const std::string spaced = folder.write(
      "spaced.mps",
      "ROWS\n N  C\n L  A ROW\nCOLUMNS\n    X 1       C         -1             A ROW     1\n"
      "RHS\n    B         A ROW     4\nENDATA\n");
  for (const std::string& path : {generated, spaced}) {
    EXPECT_GT(solve_with(path, "--write-basis", folder.path("b")), 0);
    EXPECT_EQ(solve_with(path, "--read-basis", folder.path("b")), 0);
  }
}

TEST_F(LpCommand, StartsWarmAfterColumnsComeAndGo) {
  const std::string basis = folder.write("b", "NAME\n XU chairs wood\n XU benches hours\nENDATA\n");
  const test::Outcome outcome = run_tercet({"lp", model, "--read-basis", basis});
  EXPECT_EQ(number_after(outcome.out, "Objective:"), 22);
  EXPECT_THAT(outcome.err, HasSubstr("1 of the names"));
  EXPECT_THAT(run_tercet({"lp", model, "--read-basis", model}).err,
              HasSubstr("line 1: 'Maximize' is not a record"));
}

TEST_F(LpCommand, ReachesTheGeneratorsOptimumWhenEachRankReadsAShare) {
  for (const char* entries : {"4", "150"}) {
    const std::string path = folder.path("g.mps");
    run_tercet({"generate", "lp", "--rows", "150", "--entries", entries, "--out", path});
    const double optimum = number_after(test::read_file(path), "Optimum:");
    const test::Outcome outcome =
        run_tercet({"lp", path, "--solution", folder.path("s"), "--ranges"}, 3);
    EXPECT_NEAR(number_after(outcome.out, "Objective:"), optimum, 1e-8 * std::abs(optimum));
  }
}

TEST_F(LpCommand, GetsThePublishedAnswersOfTheSmallSharedModels) {
  const auto table = test::shared_data("lp/expected.tsv");
  if (!table) GTEST_SKIP() << "../shared/data is absent";
  std::ifstream lines(*table);
  int solved = 0;
  for (std::string line; std::getline(lines, line);) {
    std::array<std::string, 4> fields;
    std::istringstream stream(line);
    for (std::string& field : fields) std::getline(stream, field, '\t');
    const auto [file, status, objective, rows] = fields;
    if (file == "file" || file.starts_with("large/") || std::stoi(rows) > 1000) continue;
    const test::Outcome outcome = run_tercet(
        {"lp", test::shared_data("lp/" + file).value_or(""), "--relax", "--threads", "1"});
    EXPECT_THAT(outcome.out, HasSubstr("Status: " + status)) << file;
    ++solved;
    if (objective.empty()) continue;
    const double expected = std::stod(objective);
    EXPECT_NEAR(number_after(outcome.out, "Objective:"), expected, 1e-7 * (1 + std::abs(expected)))
        << file;
  }
  EXPECT_GT(solved, 100);
}

}  // namespace
}  // namespace tercet::lp
