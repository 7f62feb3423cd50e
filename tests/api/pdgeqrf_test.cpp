#include <dlfcn.h>

#include <array>
#include <cmath>

#include "core/random.hpp"
#include "support/ranks.hpp"

extern "C" {
using In = const int*;
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
void Cblacs_gridinfo(int, int*, int*, int*, int*);
void Cblacs_gridexit(int);
int numroc_(In, In, In, In, In);
int indxl2g_(In, In, In, In, In);
void pdgeqrf_(In, In, double*, In, In, In, double*, double*, In, int*);
void pdormqr_(const char*, const char*, In, In, In, double*, In, In, In, double*, double*, In, In,
              In, double*, In, int*, std::size_t, std::size_t);
void pdgels_(const char*, In, In, In, double*, In, In, In, double*, In, In, In, double*, In, int*,
             std::size_t);
}

namespace tercet {
namespace {

using Pdgeqrf = decltype(&pdgeqrf_);

Pdgeqrf original_pdgeqrf() {
  static void* const library = dlopen(TERCET_SCALAPACK_LIBRARY, RTLD_NOW);
  return reinterpret_cast<Pdgeqrf>(dlsym(library, "pdgeqrf_"));
}

double array_entry(int row, int column) { return Random(row, column).uniform(-1, 1); }

struct BlacsGrid {
  int context = 0, rows = 0, columns = 0, row = -1, column = -1;
};

template <class Body>
void on_each_blacs_grid(const Body& body) {
  if (test::world().size() < 6) GTEST_SKIP() << "needs six ranks";
  for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}, {1, 3}, {2, 3}}) {
    SCOPED_TRACE(::testing::Message() << rows << "x" << columns << " grid");
    BlacsGrid grid;
    Cblacs_get(-1, 0, &grid.context);
    Cblacs_gridinit(&grid.context, "Column", rows, columns);
    Cblacs_gridinfo(grid.context, &grid.rows, &grid.columns, &grid.row, &grid.column);
    if (grid.row < 0) continue;
    body(grid);
    Cblacs_gridexit(grid.context);
  }
}

/// A distributed array whose first block is on the grid's last row and column.
struct Array {
  Array(const BlacsGrid& on, int rows, int columns, int row_block, int column_block)
      : grid(on), descriptor{1,         on.context,   rows,        columns,
                             row_block, column_block, on.rows - 1, on.columns - 1} {
    local_rows = numroc_(&rows, &row_block, &on.row, &descriptor[6], &on.rows);
    local_columns = numroc_(&columns, &column_block, &on.column, &descriptor[7], &on.columns);
    descriptor[8] = local_rows + 1;
    values.resize(static_cast<std::size_t>(descriptor[8]) * local_columns + 1);
    for_each([](int row, int column, double& value) { value = array_entry(row, column); });
  }

  /// Calls body(row, column, entry) for this rank's entries, counted from 1.
  template <class Body>
  void for_each(const Body& body) {
    for (int j = 1; j <= local_columns; ++j) {
      for (int i = 1; i <= local_rows; ++i) {
        body(indxl2g_(&i, &descriptor[4], &grid.row, &descriptor[6], &grid.rows),
             indxl2g_(&j, &descriptor[5], &grid.column, &descriptor[7], &grid.columns),
             values[i - 1 + (j - 1) * descriptor[8]]);
      }
    }
  }

  BlacsGrid grid;
  std::array<int, 9> descriptor;
  int local_rows = 0, local_columns = 0;
  std::vector<double> values;
};

struct Submatrix {
  int m, n, ia, ja, row_block, column_block;
};

struct Factored {
  Factored(Pdgeqrf routine, const BlacsGrid& grid, Submatrix s)
      : a(grid, s.m + s.ia + 2, s.n + s.ja + 2, s.row_block, s.column_block),
        tau(a.local_columns + 1) {
    int lwork = -1;
    routine(&s.m, &s.n, a.values.data(), &s.ia, &s.ja, a.descriptor.data(), tau.data(), &workspace,
            &lwork, &info);
    lwork = static_cast<int>(workspace);
    std::vector<double> work(lwork);
    routine(&s.m, &s.n, a.values.data(), &s.ia, &s.ja, a.descriptor.data(), tau.data(), work.data(),
            &lwork, &info);
  }

  Array a;
  std::vector<double> tau;
  double workspace = 0;
  int info = 1;
};

int entries_apart(const std::vector<double>& first, const std::vector<double>& second,
                  double tolerance) {
  int count = 0;
  for (std::size_t i = 0; i < first.size(); ++i)
    count += std::abs(first[i] - second[i]) <= tolerance ? 0 : 1;
  return count;
}

TEST(PdgeqrfOnRanks, MatchesTheOriginalForAnyBlocksOffsetsAndSources) {
  ASSERT_NE(original_pdgeqrf(), &pdgeqrf_);
  on_each_blacs_grid([](const BlacsGrid& grid) {
    for (const Submatrix s : {Submatrix{300, 60, 1, 1, 16, 16},
                              {400, 90, 12, 30, 7, 20},
                              {40, 40, 3, 3, 1, 1},
                              {30, 70, 9, 2, 8, 5},
                              {260, 150, 1, 5, 300, 140},
                              {0, 5, 1, 1, 2, 2}}) {
      SCOPED_TRACE(::testing::Message() << s.m << " x " << s.n);
      const Factored ours(pdgeqrf_, grid, s);
      const Factored theirs(original_pdgeqrf(), grid, s);
      EXPECT_EQ(ours.info, 0);
      EXPECT_EQ(ours.workspace, theirs.workspace);
      EXPECT_EQ(entries_apart(ours.a.values, theirs.a.values, 1e-11), 0);
      EXPECT_EQ(entries_apart(ours.tau, theirs.tau, 1e-11), 0);
    }
  });
}

TEST(PdgeqrfOnRanks, PdormqrTurnsAIntoROnOurReflectors) {
  on_each_blacs_grid([](const BlacsGrid& grid) {
    const Submatrix s{310, 50, 6, 6, 12, 12};
    Factored qr(pdgeqrf_, grid, s);
    Array c(grid, s.m + s.ia + 2, s.n + s.ja + 2, 12, 12);
    const int lwork = 100000;
    std::vector<double> work(lwork);
    pdormqr_("L", "T", &s.m, &s.n, &s.n, qr.a.values.data(), &s.ia, &s.ja, qr.a.descriptor.data(),
             qr.tau.data(), c.values.data(), &s.ia, &s.ja, c.descriptor.data(), work.data(), &lwork,
             &qr.info, 1, 1);
    qr.a.for_each([&](int row, int column, double& value) {
      if (row > column && row < s.ia + s.m && column >= s.ja && column < s.ja + s.n) value = 0;
    });
    EXPECT_EQ(entries_apart(c.values, qr.a.values, 1e-12), 0);
  });
}

TEST(PdgeqrfOnRanks, PdgelsSolvesThroughOurFactorisation) {
  on_each_blacs_grid([](const BlacsGrid& grid) {
    const Submatrix s{350, 40, 1, 1, 8, 8};
    Array a(grid, s.m + 3, s.n + 3, 8, 8);
    Array b(grid, s.m + 3, 1, 8, 8);
    b.for_each(
        [](int row, int, double& value) { value = array_entry(row, 2) + array_entry(row, 3); });
    const int one = 1;
    const int lwork = 100000;
    std::vector<double> work(lwork);
    int info = 1;
    pdgels_("N", &s.m, &s.n, &one, a.values.data(), &one, &one, a.descriptor.data(),
            b.values.data(), &one, &one, b.descriptor.data(), work.data(), &lwork, &info, 1);
    EXPECT_EQ(entries_apart(a.values, Factored(pdgeqrf_, grid, s).a.values, 0), 0);
    b.for_each([&](int row, int, double x) {
      if (row > s.n) return;
      EXPECT_NEAR(x, row == 2 || row == 3 ? 1 : 0, 1e-14);
    });
  });
}

TEST(PdgeqrfOnRanks, BadArgumentsGetTheOriginalsInfo) {
  on_each_blacs_grid([](const BlacsGrid& grid) {
    Array a(grid, 10, 10, 2, 2);
    for (const auto& [m, ia, lwork] :
         {std::array{-1, 1, 999}, {10, 2, 999}, {5, 0, 999}, {5, 1, 1}}) {
      std::array<int, 2> infos{};
      std::vector<double> work(999);
      const int n = 5;
      for (const int i : {0, 1}) {
        (i == 0 ? pdgeqrf_ : original_pdgeqrf())(&m, &n, a.values.data(), &ia, &n,
                                                 a.descriptor.data(), nullptr, work.data(), &lwork,
                                                 &infos[i]);
      }
      EXPECT_LT(infos[0], 0);
      EXPECT_EQ(infos[0], infos[1]);
    }
  });
}

}  // namespace
}  // namespace tercet
