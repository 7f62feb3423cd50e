#include <omp.h>

#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "support/files.hpp"
#include "support/gpus.hpp"
#include "support/ranks.hpp"
#include "tercet/lp.hpp"
#include "tercet/qr.hpp"
#include "tercet/search.hpp"

namespace tercet::api {
namespace {

/// Calls body(communicator, rank, size) on groups of 1, 2 and 3 ranks at once.
template <class Body>
void in_groups(const Body& body) {
  if (test::world().size() < 6) GTEST_SKIP() << "needs six ranks";
  const int me = test::world().rank();
  const int size = std::array{1, 2, 2, 3, 3, 3}.at(me);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, size, me, &group);
  body(group, me - size * (size - 1) / 2, size);
  MPI_Comm_free(&group);
}

template <class Step>
std::string refusal_of(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    return error.code() == 2 ? error.what() : "another code";
  }
  return "no error";
}

/// Rows of a fixed random matrix, shared out unevenly: of several ranks, the first has none.
std::vector<double> some_rows(int rows, int columns, int rank, int size) {
  const auto start = [&](int at) {
    return size == 1 ? at * rows : at * (at - 1) * rows / (size * (size - 1));
  };
  std::vector<double> values;
  for (int i = start(rank); i < start(rank + 1); ++i) {
    for (int j = 0; j < columns; ++j) values.push_back(Random(i, j).uniform(-1, 1));
  }
  return values;
}

std::vector<double> product(std::span<const double> a, std::span<const double> b, int inner) {
  const std::size_t columns = b.size() / inner;
  std::vector<double> result(a.size() / inner * columns);
  for (std::size_t at = 0; at < result.size(); ++at) {
    for (int k = 0; k < inner; ++k) {
      result[at] += a[at / columns * inner + k] * b[k * columns + at % columns];
    }
  }
  return result;
}

bool nearly_equal(std::span<const double> left, std::span<const double> right) {
  return std::ranges::equal(left, right,
                            [](double x, double y) { return std::abs(x - y) < 1e-10; });
}

TEST(ApiOnRanks, TheFactorsOfUnevenlySharedRowsMultiplyBack) {
  in_groups([](MPI_Comm group, int rank, int size) {
    for (const auto& [m, n] : {std::pair{70, 50}, {20, 90}, {100'000, 5}}) {
      const std::vector<double> a = some_rows(m, n, rank, size);
      const QrFactors factors = factor_qr(group, {a, n});
      EXPECT_TRUE(nearly_equal(product(factors.q, factors.r, std::min(m, n)), a)) << m;
      EXPECT_EQ(factors.r.at(n), 0);
      EXPECT_TRUE(nearly_equal(factor_qr(group, {a, n}, Factors::r).r, factors.r));
    }
  });
}

TEST(ApiOnRanks, LeastSquaresFindsAPlantedSolutionAndKeepsTheCallersThreads) {
  in_groups([](MPI_Comm group, int rank, int size) {
    const std::vector<double> a = some_rows(80, 30, rank, size);
    std::vector<double> x(60);
    std::iota(x.begin(), x.end(), 1);
    const int threads = omp_get_max_threads();
    const LeastSquares found = least_squares(group, {a, 30}, {product(a, x, 30), 2}, {threads + 1});
    EXPECT_TRUE(nearly_equal(found.x, x));
    EXPECT_EQ(found.rank, 30);
    EXPECT_EQ(omp_get_max_threads(), threads);
  });
}

TEST(ApiOnRanks, OneRanksBadEntryFailsTheCallOnAll) {
  in_groups([](MPI_Comm group, int rank, int size) {
    const std::vector<double> row{1, rank == size - 1 ? NAN : 2};
    EXPECT_TRUE(refusal_of([&] { factor_qr(group, {row, 2}); }).starts_with("A has an entry"));
    EXPECT_TRUE(refusal_of([&] { factor_qr(group, {row, 3}); }).starts_with("A: 2 values"));
  });
}

TEST(ApiOnRanks, UsesTheGpusThatAreAskedForOrFails) {
  if (!test::has_emulation()) GTEST_SKIP() << "needs the emulation";
  const test::ScopedVariable plugin("TERCET_GPU_PLUGIN", test::emulated_plugin());
  in_groups([](MPI_Comm group, int rank, int size) {
    const std::vector<double> a = some_rows(70, 50, rank, size);
    const QrFactors factors = factor_qr(group, {a, 50}, Factors::q_and_r, {.gpus = 1});
    EXPECT_TRUE(nearly_equal(product(factors.q, factors.r, 50), a));
    EXPECT_THROW(factor_qr(group, {a, 50}, Factors::r, {.gpus = 99}), Error);
  });
}

/// Maximises 3 x + 5 y with x <= 4, 2 y <= 12 and 3 x + 2 y <= 18.
LinearProgram small_model() {
  return {true,     {3, 5},    {0, 0},    {4, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL},
          {12, 18}, {0, 1, 3}, {1, 0, 1}, {3, 2, 2}};
}

TEST(ApiOnRanks, SolvesAModelInItsOwnSense) {
  in_groups([](MPI_Comm group, int, int) {
    LinearProgram model = small_model();
    const LpAnswer answer = solve_lp(group, model);
    EXPECT_DOUBLE_EQ(answer.objective, 36);
    EXPECT_TRUE(nearly_equal(answer.values, std::array{2.0, 6.0}));
    EXPECT_TRUE(nearly_equal(answer.row_duals, std::array{1.5, 1.0}));
    model.row_upper = {HUGE_VAL, HUGE_VAL};
    EXPECT_EQ(solve_lp(group, model).status, LpStatus::unbounded);
    model.row_upper = {-1, 18};
    EXPECT_EQ(solve_lp(group, model).status, LpStatus::infeasible);
  });
}

TEST(ApiOnRanks, RefusesAMalformedModel) {
  in_groups([](MPI_Comm group, int, int) {
    const auto refusal_after = [&](const auto& change) {
      LinearProgram model = small_model();
      change(model);
      return refusal_of([&] { solve_lp(group, model); });
    };
    EXPECT_EQ(refusal_after([](auto& lp) { lp.entry_row[0] = 2; }), "column 0: there is no row 2");
    EXPECT_EQ(refusal_after([](auto& lp) { lp.entry_row[1] = 1; }), "column 1 has row 1 twice");
    EXPECT_EQ(refusal_after([](auto& lp) { lp.row_upper[1] = NAN; }),
              "row 1 has the bounds -inf and nan");
    EXPECT_TRUE(
        refusal_after([](auto& lp) { lp.column_start[1] = 9; }).starts_with("column_start"));
  });
}

TEST(ApiOnRanks, SearchesAndSolvesFiles) {
  const test::ScratchFolder folder(test::world());
  const std::string proteins =
      folder.write("p.faa", ">one\nMKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQAPILSRVGDGTQDNLSGAEKAVQ\n");
  const std::string model = folder.write("m.lp", "Min\n 2 x\nst\n r: x >= 3\nEnd\n");
  in_groups([&](MPI_Comm group, int, int size) {
    const Search request{.database = folder.path(std::to_string(size) + ".tdb"),
                         .query_files = {proteins},
                         .output = folder.path(std::to_string(size) + ".tsv"),
                         .queries = Queries::protein,
                         .fields = {"sseqid", "length"}};
    EXPECT_TRUE(refusal_of([&] { search(group, request); }).starts_with(request.database));
    EXPECT_EQ(make_database(group, {proteins}, request.database), 1);
    EXPECT_EQ(search(group, request).hits, 1);
    EXPECT_EQ(test::read_file(request.output), "one\t56\n");
    EXPECT_DOUBLE_EQ(solve_lp(group, model).objective, 6);
  });
}

}  // namespace
}  // namespace tercet::api
