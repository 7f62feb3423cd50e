#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/random.hpp"
#include "lp/interval.hpp"
#include "lp/read/read_problem.hpp"
#include "lp/read/syntax.hpp"
#include "parallel/one_rank.hpp"
#include "support/errors.hpp"
#include "support/ranks.hpp"
#include "support/vector_targets.hpp"

namespace tercet::lp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Problem parsed(const std::string& text) { return parse_problem(text, "m", {*one_rank()}); }

std::string refusal(const std::string& text) {
  return test::error_of([&] { parsed(text); });
}

/// The model in one line, for comparing two readings of it.
std::string digest(const Problem& problem) {
  const Model& model = problem.model;
  return fmt::format("{} | {} + {} | {} | {} | {} | {} | {} | {} | {}",
                     problem.sense == Sense::maximise ? "max" : "min", fmt::join(model.cost, " "),
                     model.offset, fmt::join(model.matrix.start, " "),
                     fmt::join(model.matrix.index, " "), fmt::join(model.matrix.value, " "),
                     fmt::join(model.row_lower, " "), fmt::join(model.row_upper, " "),
                     fmt::join(model.column_lower, " "), fmt::join(model.column_upper, " "));
}

std::string replaced(std::string text, std::string_view old, std::string_view now) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + now.size())) {
    text.replace(at, old.size(), now);
  }
  return text;
}

const std::string mill_mps = R"(NAME          MILL
ROWS
 N  GAIN
 L  SAW
 G  KILN
COLUMNS
    BEAM      GAIN                -5   SAW                1.5
    BEAM      KILN                 2
    DECK      GAIN                -4   KILN                -1
RHS
    B         SAW                 12   KILN                -3
BOUNDS
 UP LIM       DECK                 7
ENDATA
)";

const std::string mill_lp = R"(Minimize
 GAIN: -5 BEAM - 4 DECK
Subject To
 SAW: 1.5 BEAM <= 12
 KILN: 2 BEAM - DECK >= -3
Bounds
 DECK <= 7
End
)";

constexpr std::string_view mill_digest =
    "min | -5 -4 + 0 | 0 2 3 | 0 1 1 | 1.5 2 -1 | -inf -3 | 12 inf | 0 0 | inf 7";

Problem mill_mps_with(std::string_view old, std::string_view now) {
  return parsed(replaced(mill_mps, old, now));
}

TEST(MpsReader, ReadsEverySpellingAlike) {
  const std::pair<std::string_view, std::string_view> changes[] = {
      {"\n", "\n"},
      {"\n", "\r\n"},
      {"\n", "\n\n* remark\n"},
      {"   ", "\t"},
      {"\n    ", "\n"},
      {"BEAM", "B  M"},
      {"SAW", "S W"},
      {" 1.5", "15D-1"},
      {"    B   ", "        "},
      {"LIM", "   "},
      {"COLUMNS", "columns"},
      {" L ", " l "},
      {"ENDATA\n", "ENDATA"},
      {"NAME          MILL\n", ""},
      {"KILN", std::string_view("a_name_so_long_that_its_lines_pass_the_width_of_a_vector")}};
  for (const auto& [old, now] : changes)
    EXPECT_EQ(digest(mill_mps_with(old, now)), mill_digest) << now;
}

TEST(MpsReader, TakesTheSenseFromASectionOrPulpsComment) {
  for (const char* opening :
       {"OBJSENSE MAX\nNAME", "OBJSENSE\n  MAXIMIZE\nNAME", "*SENSE:Maximize\nNAME"}) {
    const Problem problem = mill_mps_with("NAME", opening);
    EXPECT_EQ(problem.sense, Sense::maximise);
    EXPECT_THAT(problem.model.cost, ElementsAre(5, 4));
  }
}

TEST(MpsReader, NegatesTheObjectivesRightSide) {
  EXPECT_EQ(mill_mps_with("BOUNDS", " B GAIN 10\nBOUNDS").model.offset, -10);
}

TEST(MpsReader, GivesRangesTheirSides) {
  const auto saw = [](const char* type, const char* range) {
    const Model model = parsed(replaced(replaced(mill_mps, " L ", type), "BOUNDS",
                                        fmt::format("RANGES\n R SAW {}\nBOUNDS", range)))
                            .model;
    return std::pair(model.row_lower[0], model.row_upper[0]);
  };
  EXPECT_EQ(saw(" L ", "-2"), std::pair(10.0, 12.0));
  EXPECT_EQ(saw(" G ", "-2"), std::pair(12.0, 14.0));
  EXPECT_EQ(saw(" E ", "2"), std::pair(12.0, 14.0));
  EXPECT_EQ(saw(" E ", "-2"), std::pair(10.0, 12.0));
}

TEST(MpsReader, AppliesEachBoundType) {
  const std::tuple<const char*, double, double> cases[] = {{"LO LIM DECK -1", -1, infinity},
                                                           {"FX LIM DECK 2", 2, 2},
                                                           {"FR LIM DECK", -infinity, infinity},
                                                           {"MI DECK", -infinity, infinity},
                                                           {"BV LIM DECK", 0, 1},
                                                           {"UP LIM DECK 1e20", 0, infinity},
                                                           {"UP DECK -2\n MI DECK", -infinity, -2}};
  for (const auto& [line, lower, upper] : cases) {
    const Model model = mill_mps_with("UP LIM       DECK                 7", line).model;
    EXPECT_EQ(std::pair(model.column_lower[1], model.column_upper[1]), std::pair(lower, upper))
        << line;
  }
}

TEST(MpsReader, MakesIntegersWithoutBoundsBinary) {
  const Problem problem = mill_mps_with("COLUMNS\n", "COLUMNS\n M 'MARKER' 'INTORG'\n");
  EXPECT_THAT(problem.integer_columns, ElementsAre(0, 1));
  EXPECT_THAT(problem.model.column_upper, ElementsAre(1, 7));
}

TEST(MpsReader, UsesTheFirstSetAndSaysSo) {
  const Problem problem = mill_mps_with("BOUNDS", " C SAW 99\nBOUNDS");
  EXPECT_EQ(digest(problem), mill_digest);
  EXPECT_THAT(problem.notes, ElementsAre(HasSubstr("RHS holds several sets")));
}

TEST(MpsReader, RefusesFaultsWithLineAndCause) {
  const std::array<const char*, 3> faults[] = {
      {"1.5", "1,5", "m: line 7: '1,5' is not a number"},
      {"1.5", "nan", "line 7: 'nan' is not a number"},
      {" 1.5", "1e20", "line 7: the coefficient"},
      {"KILN                 2", "SAW                  2", "line 8: column 'BEAM' has a second"},
      {"KILN                -1", "OVEN                -1", "line 9: row 'OVEN' is not declared"},
      {"RHS\n", "    BEAM      SAW                  1\nRHS\n",
       "line 10: column 'BEAM' appears again"},
      {" 7\n", "-7\n", "line 13: column 'DECK' has a negative upper bound"},
      {" UP ", " SC ", "line 13: the bound type 'SC' is not supported"},
      {"ENDATA\n", "", "may have been cut short"},
      {"ENDATA", "QUADOBJ\n DECK DECK 1\nENDATA", "line 15: 'DECK' is in a QUADOBJ section"},
      {"ENDATA", "ENDATA\nNAME\nQMATRIX\n DECK DECK 1\nENDATA", "a QMATRIX section"},
      {"ENDATA", "SOS\n S1 SOS s 1\nENDATA", "a SOS section"},
      {"G  KILN", "G  SAW", "line 5: a second row is called 'SAW'"},
      {"NAME ", "Title\nNAME ", "line 1: a model starts with"}};
  for (const auto& [old, now, cause] : faults) {
    EXPECT_THAT(refusal(replaced(mill_mps, old, now)), HasSubstr(cause));
  }
}

TEST(LpReader, ReadsEverySpellingAlike) {
  const std::pair<std::string_view, std::string_view> changes[] = {
      {"\n", "\n"},
      {"\n", "\r\n"},
      {"\n", " \\ remark\n\n"},
      {"Subject To", "s.t."},
      {"Minimize\n GAIN:", "min"},
      {" SAW: ", ""},
      {"1.5 BEAM <= 12", "BEAM+.5BEAM+1=<13"},
      {"1.5 BEAM <= 12", "12 >= 15e-1 * BEAM"},
      {"1.5 ", "0.15D+01 "},
      {"DECK <= 7", "0 <= DECK <= +7"},
      {"DECK", "x[-1,2]"},
      {"DECK", "bin"},
      {"BEAM", "e1"},
      {"End", "General\nsemi-continuous\nEnd"},
      {"<= 12", "+ 0 DECK\n<=\n12"}};
  for (const auto& [old, now] : changes) {
    EXPECT_EQ(digest(parsed(replaced(mill_lp, old, now))), mill_digest) << now;
  }
}

TEST(LpReader, ReadsRangesConstantsAndBinaries) {
  const Problem problem = parsed(
      "max\n x + 2 y + 10\nst\n -1 <= x - y <= 4\n R1: x = 2\nbounds\n x free\nbinary\n y\nend");
  EXPECT_EQ(digest(problem),
            "max | -1 -2 + -10 | 0 2 3 | 0 1 0 | 1 1 -1 | -1 2 | 4 2 | -inf 0 | inf 1");
  EXPECT_EQ(problem.row_names[0], "R1_");
  EXPECT_THAT(problem.integer_columns, ElementsAre(1));
}

TEST(LpReader, RefusesFaultsWithLineAndCause) {
  const std::array<const char*, 3> faults[] = {
      {"4 DECK", "4 DECK + [ DECK ^ 2 ] / 2", "line 2: '[' belongs to a quadratic term"},
      {"1.5 BEAM", "BEAM * DECK", "line 4: '*' makes a product"},
      {"1.5", "1,5", "line 4: unexpected ','"},
      {"<= 12", "<= 12 + DECK", "line 4: '+' follows the right-hand side"},
      {"- DECK >=", "DECK >=", "line 5: expected a sign"},
      {"KILN", "SAW", "line 5: a second row"},
      {"End", "SOS\n s: S1:: BEAM:1\nEnd", "line 8: the 'SOS' section"},
      {"End\n", "", "may have been cut short"}};
  for (const auto& [old, now, cause] : faults) {
    EXPECT_THAT(refusal(replaced(mill_lp, old, now)), HasSubstr(cause));
  }
}

TEST(Readers, ReadOrRefuseEveryDamagedText) {
  Random random(1);
  for (const std::string& whole : {mill_mps, mill_lp}) {
    for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
      EXPECT_THAT(refusal(whole.substr(0, size)), HasSubstr("m: line "));
    }
    for (int trial = 0; trial < 2000; ++trial) {
      std::string text = whole;
      text[random.below(text.size())] = static_cast<char>(random.below(256));
      EXPECT_THAT(refusal(text), testing::AnyOf("no error", HasSubstr("m: line ")));
    }
  }
}

TEST(Readers, ShortDecimalsEqualTheLibrarysParse) {
  Random random(2);
  int accepted = 0;
  for (int trial = 0; trial < 200000; ++trial) {
    std::string text = "12.4 -7 ";
    for (auto left = 1 + random.below(10); left > 0; --left)
      text += "0123456789012345..-e"[random.below(20)];
    const std::string_view token = std::string_view(text).substr(8);
    if (double value = 0; read::parse_short_decimal(token, value)) {
      ++accepted;
      ASSERT_EQ(value, parse_double(token)) << token;
    }
  }
  EXPECT_GT(accepted, 50000);
}

struct WrittenModel {
  std::string text;
  SparseMatrix matrix;
};

/// Long enough for several stretches on each rank, with short and long columns, names and numbers.
WrittenModel long_mps() {
  constexpr Index rows = 600;
  const auto row_name = [](Index i) {
    return fmt::format("{}{}", i % 3 == 0 ? "capacity_" : "r", i);
  };
  WrittenModel written{"ROWS\n N cost\n", {}};
  for (Index i = 0; i < rows; ++i) written.text += fmt::format(" E {}\n", row_name(i));
  written.text += "COLUMNS\n";
  std::string bounds = "BOUNDS\n";
  Random random(3);
  for (Index j = 0; j < 8000; ++j) {
    const std::string name = fmt::format("{}{}", j % 5 == 0 ? "shipment_" : "x", j);
    if (j % 1000 == 500)
      written.text += j % 2000 == 500 ? " m 'MARKER' 'INTORG'\n" : " m 'MARKER' 'INTEND'\n";
    written.text += fmt::format(" {} cost {}\n", name, j);
    for (Index i = random.below(9); i < rows; i += j % 100 == 0 ? 1 : 1 + random.below(200)) {
      const double value =
          random.chance(0.2) ? random.uniform(1, 2) : (random.below(999) - 500.5) / 4;
      written.text += fmt::format("  {}  {}  {}\n", name, row_name(i), value);
      written.matrix.push(i, value);
    }
    written.matrix.end_column();
    bounds += fmt::format(" UP a_long_name_that_makes_the_section_reach_another_rank {} 4\n", name);
  }
  written.text += bounds + "ENDATA\n";
  return written;
}

void expect_same_reading(const WrittenModel& written, const Readers& readers) {
  Problem problem = parse_problem(written.text, "m", readers);
  if (readers.ranks.size() > 1) {
    EXPECT_LT(problem.model.matrix.entries(), written.matrix.entries());
  }
  problem.gather_columns(readers.ranks);
  EXPECT_EQ(problem.model.matrix.start, written.matrix.start);
  EXPECT_EQ(problem.model.matrix.index, written.matrix.index);
  EXPECT_EQ(problem.model.matrix.value, written.matrix.value);
  EXPECT_EQ(problem.integer_columns.size(), 4000U);
  EXPECT_EQ(problem.model.cost.back(), 7999);
  EXPECT_EQ(problem.column_names[7995], "shipment_7995");
}

TEST(MpsReader, GivesTheSameMatrixOnEveryVectorTargetAndThreadCount) {
  const WrittenModel written = long_mps();
  test::on_each_vector_target([&] {
    for (const int threads : {1, 3}) expect_same_reading(written, {*one_rank(), threads});
  });
}

TEST(MpsReaderOnRanks, SplitsTheColumnsAndAgreesOnFaults) {
  const WrittenModel written = long_mps();
  const std::string faulty = replaced(written.text, " x7001 cost 7001", " x7001 cost seven");
  const std::string message = refusal(faulty);
  EXPECT_THAT(message, HasSubstr("'seven' is not a number"));
  test::on_each_rank_count([&](Communicator& ranks) {
    expect_same_reading(written, {ranks, 2});
    EXPECT_EQ(test::error_of([&] { parse_problem(faulty, "m", {ranks}); }), message);
    EXPECT_THAT(test::error_of(
                    [&] {
                      parse_problem(written.text, "m", {ranks, 1, Deadline(0)});
                    },
                    ExitCode::stopped),
                HasSubstr("stopped while reading"));
  });
}

}  // namespace
}  // namespace tercet::lp
