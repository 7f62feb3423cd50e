#include "qr/solve/least_squares.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "qr/fixtures.hpp"
#include "support/errors.hpp"

extern "C" void dgelsd_(const int* m, const int* n, const int* nrhs, double* a, const int* lda,
                        double* b, const int* ldb, double* s, const double* rcond, int* rank,
                        double* work, const int* lwork, int* iwork, int* info);

namespace tercet::qr::testing {
namespace {

struct Answer {
  Matrix x;
  Index rank;
};

Answer solve(ConstView a, ConstView b, const Grid& grid = Grid(), SolveSettings settings = {}) {
  settings.factorisation.threads = 2;
  const Solution solution = solve_least_squares(distribute(a, grid, 16), distribute(b, grid, 16),
                                                settings, *cpu_backend(2));
  return {gathered(solution.x.view()), solution.rank};
}

Answer solve_by_dgelsd(Matrix a, ConstView b) {
  const int m = static_cast<int>(a.rows());
  const int n = static_cast<int>(a.columns());
  const int count = static_cast<int>(b.columns);
  const int longer = std::max(m, n);
  const int lwork = longer * (longer + count + 200) + 2000;
  const double rcond = 1e-12;
  Matrix x(longer, count);
  copy(b, x);
  std::vector<double> singular_values(longer);
  std::vector<double> work(lwork);
  std::vector<int> integer_work(100 * static_cast<std::size_t>(longer));
  int rank = 0;
  int info = 0;
  dgelsd_(&m, &n, &count, a.values().data(), &m, x.values().data(), &longer, singular_values.data(),
          &rcond, &rank, work.data(), &lwork, integer_work.data(), &info);
  EXPECT_EQ(info, 0);
  return {Matrix(x.view().row_block({0, n})), rank};
}

void expect_as_dgelsd(const Matrix& a, Index systems, const Grid& grid, bool refine = true) {
  SCOPED_TRACE(::testing::Message() << a.rows() << " x " << a.columns());
  const Matrix b = random_matrix(a.rows(), systems, 9);
  const Answer ours = solve(a, b, grid, {.factorisation = {}, .refine = refine});
  if (!grid.all().is_root()) return;
  const Answer theirs = solve_by_dgelsd(a, b);
  EXPECT_EQ(ours.rank, theirs.rank);
  EXPECT_LE(distance(ours.x, theirs.x), 1e-10 * largest_entry(theirs.x));
}

TEST(LeastSquaresOnRanks, EveryShapeAndRankMatchesDgelsd) {
  on_each_grid([](const Grid& grid) {
    for (const auto& [rows, columns] :
         {std::pair<Index, Index>{300, 70}, {66, 66}, {50, 170}, {450, 40}, {36, 300}}) {
      const Index full = std::min(rows, columns);
      for (const Index rank : {full, full - 1, full / 2, Index{1}, Index{0}}) {
        SCOPED_TRACE(rank);
        const Matrix a = with_spectrum(rows, columns, 50, rank);
        expect_as_dgelsd(scale_columns(a, [](Index j) { return 1 + j % 7 * 3; }), 3, grid);
      }
    }
  });
}

TEST(LeastSquares, ManyRightHandSidesMatchDgelsdWithAndWithoutRefinement) {
  for (const bool refine : {true, false}) {
    expect_as_dgelsd(random_matrix(400, 90), 250, Grid(), refine);
    expect_as_dgelsd(with_spectrum(260, 300, 20, 140), 200, Grid(), refine);
  }
}

TEST(LeastSquares, RanksOfProductsOfRandomMatricesAreFound) {
  for (Index size = 2; size < 120; size += 3) {
    const Matrix a =
        product(random_matrix(size + 2, size / 2, size), random_matrix(size / 2, size, 99));
    EXPECT_EQ(solve(a, random_matrix(size + 2, 1)).rank, size / 2);
  }
}

TEST(LeastSquaresOnRanks, RefinementRecoversAPolynomialUnderALargeResidual) {
  // The tenth difference is orthogonal to every polynomial of lower degree, and all is exact.
  Matrix a(40, 8);
  Matrix b(40, 1);
  for (Index i = 0; i < 40; ++i) {
    for (Index j = 0; j < 8; ++j) b(i, 0) += a(i, j) = std::pow(i, j);
  }
  for (Index i = 0, binomial = 1; i <= 10; binomial = -binomial * (10 - i) / (i + 1), ++i) {
    b(i + 5, 0) += 1e6 * static_cast<double>(binomial);
  }
  Matrix ones(8, 1);
  fill(ones, 1);
  on_each_grid([&](const Grid& grid) { EXPECT_LT(distance(solve(a, b, grid).x, ones), 3e-16); });
  EXPECT_GT(distance(solve(a, b, Grid(), {.factorisation = {}, .refine = false}).x, ones), 1e-9);
}

TEST(LeastSquares, TheRankDoesNotDependOnTheColumnsUnits) {
  const Matrix a = random_matrix(200, 9);
  const Matrix b = random_matrix(200, 1, 2);
  const auto unit = [](Index j) { return std::ldexp(1, static_cast<int>(j - 4) * 240); };
  const Answer scaled = solve(scale_columns(a, unit), b);
  EXPECT_EQ(scaled.rank, 9);
  EXPECT_LT(distance(scale_columns(transposed(scaled.x), unit), transposed(solve(a, b).x)), 1e-16);
}

TEST(LeastSquares, TheNormIsLeastInTheOriginalVariables) {
  // The columns are u, 2^40 u and v, and b = u + v.
  const Matrix x =
      solve(matrix_of({{1, 0x1p40, 1}, {2, 0x1p41, 0}, {3, 0x3p40, 1}, {4, 0x1p42, 0}}),
            matrix_of({{2}, {2}, {4}, {4}}))
          .x;
  EXPECT_NEAR(x(0, 0), 0x1p-80, 1e-28);
  EXPECT_NEAR(x(1, 0), 0x1p-40, 0x1p-90);
  EXPECT_NEAR(x(2, 0), 1, 1e-15);
}

TEST(LeastSquares, RcondSetsTheRank) {
  const Matrix a = matrix_of({{1, 1}, {0, 1e-6}, {0, 0}});
  const Matrix b = matrix_of({{2}, {1}, {0}});
  EXPECT_EQ(solve(a, b).rank, 2);
  const Answer truncated = solve(a, b, Grid(), {.factorisation = {}, .rcond = 1e-5});
  EXPECT_EQ(truncated.rank, 1);
  EXPECT_LT(distance(truncated.x, matrix_of({{1}, {1}})), 1e-5);
}

TEST(LeastSquaresOnRanks, EmptySystemsHaveZeroSolutions) {
  on_each_grid([](const Grid& grid) {
    EXPECT_EQ(distance(solve(Matrix(0, 3), Matrix(0, 2), grid).x, Matrix(3, 2)), 0);
    EXPECT_EQ(distance(solve(Matrix(3, 0), random_matrix(3, 2), grid).x, Matrix(0, 2)), 0);
    EXPECT_EQ(distance(solve(random_matrix(3, 2), Matrix(3, 0), grid).x, Matrix(2, 0)), 0);
  });
}

TEST(LeastSquares, ASolutionThatOverflowsIsAnError) {
  EXPECT_THAT(
      test::error_of([] { solve(matrix_of({{1e-300}}), matrix_of({{1e300}})); }, ExitCode::failed),
      ::testing::HasSubstr("too large"));
}

}  // namespace
}  // namespace tercet::qr::testing
