#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "qr/fixtures.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

namespace tercet::qr::testing {
namespace {

using test::run_tercet;
using ::testing::ElementsAre;

/// A Matrix Market array, read without the engine's reader.
Matrix array_in(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  while (std::getline(lines, line) && line.starts_with('%')) {
  }
  Index rows = 0;
  Index columns = 0;
  std::istringstream(line) >> rows >> columns;
  Matrix matrix(rows, columns);
  for (double& value : matrix.values()) lines >> value;
  return matrix;
}

void expect_failure(const test::Outcome& outcome, int code, const std::string& message) {
  EXPECT_EQ(outcome.code, code);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr(message));
}

TEST(QrCommand, WritesFactorsWhoseProductIsTheInput) {
  const test::ScratchFolder folder;
  const std::string a = folder.path("a.mtx");
  ASSERT_EQ(
      run_tercet({"generate", "matrix", "--size", "230x70", "--condition", "1e9", "--out", a}).code,
      0);
  for (const int ranks : {0, 4}) {
    const auto outcome =
        run_tercet({"qr", a, "--r", folder.path("r.mtx"), "--q", folder.path("q.mtx"), "--check",
                    "--block-size", "16", "--grid", ranks == 0 ? "1x1" : "2x2"},
                   ranks);
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_THAT(outcome.out,
                ::testing::ContainsRegex("Residual ratio: .*\nOrthogonality ratio: .*\nGFLOP/s: "));
    const Matrix q = array_in(test::read_file(folder.path("q.mtx")));
    const Matrix r = array_in(test::read_file(folder.path("r.mtx")));
    EXPECT_LT(distance(product(q, r), array_in(test::read_file(a))), 1e-15);
    EXPECT_LT(distance(product(transposed(q), q), Matrix::identity(70)), 1e-14);
  }
}

TEST(QrCommand, GeneratedMatricesDoNotDependOnTheRanks) {
  const std::vector<std::string> words{"generate", "matrix", "--size", "150x90", "--seed", "5"};
  const std::string alone = run_tercet(words).out;
  EXPECT_EQ(array_in(alone).rows(), 150);
  EXPECT_EQ(run_tercet(words, 3).out, alone);
}

TEST(QrCommand, RefusesWhatItCannotDoAndLeavesNoOutput) {
  const test::ScratchFolder folder;
  const std::string r = folder.path("r.mtx");
  const std::string huge = folder.write("huge.csv", "1.7e308\n1.7e308\n");
  expect_failure(run_tercet({"qr", "--random", "9000000x9000000", "--r", r}), 1,
                 "needs 648 TiB of memory");
  expect_failure(run_tercet({"qr", huge, "--r", r}), 1, "overflows");
  expect_failure(run_tercet({"qr", "--random", "300x300", "--time-limit", "0", "--r", r}), 3,
                 "stopped");
  expect_failure(run_tercet({"qr", "--random", "5x5", "--grid", "2x2"}), 2, "needs 4 ranks");
  expect_failure(run_tercet({"qr", "--random", "5x5", "--r", r, "--q", r}), 2, "both name");
  expect_failure(run_tercet({"qr", huge, "--r", huge}), 2, "overwrite the input");
  expect_failure(run_tercet({"qr"}), 2, "--random");
  EXPECT_THAT(folder.names(), ElementsAre("huge.csv"));
}

TEST(LstsqCommand, FitsALineFromTablesAndFromAPipe) {
  const test::ScratchFolder folder;
  const std::string a = folder.write("a.csv", "one,t\n1,0\n1,1\n1,2\n");
  const std::string b = folder.write("b.txt", "y\n1\n3\n5\n");
  const auto outcome = run_tercet({"lstsq", a, b});
  EXPECT_EQ(outcome.out, "%%MatrixMarket matrix array real general\n2 1\n1\n2\n");
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("rank 2"));
  EXPECT_EQ(run_tercet({"lstsq", "-", b}, 0, a).out, outcome.out);
  expect_failure(run_tercet({"lstsq", a, folder.write("short.txt", "1\n2\n")}, 2), 2,
                 "is 2 x 1; they must");
}

TEST(LstsqCommand, ReachesNistsCertifiedValues) {
  const auto folder = test::shared_data("qr");
  if (!folder) GTEST_SKIP() << "../shared is absent";
  for (const auto& [name, tolerance] :
       {std::pair{"wampler5", 1e-15}, {"longley", 1e-14}, {"filip", 5e-8}}) {
    const std::string stem = *folder + "/" + name;
    const Matrix x = array_in(run_tercet({"lstsq", stem + ".A.mtx", stem + ".b.mtx"}).out);
    const Matrix certified = array_in(test::read_file(stem + ".x.mtx"));
    ASSERT_EQ(x.rows(), certified.rows());
    for (Index i = 0; i < x.rows(); ++i)
      EXPECT_NEAR(x(i, 0) / certified(i, 0), 1, tolerance) << name;
  }
}

}  // namespace
}  // namespace tercet::qr::testing
