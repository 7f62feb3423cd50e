#include "qr/factor/factor.hpp"

#include <cmath>

#include "qr/drop_in.hpp"
#include "qr/factor/accuracy.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/fixtures.hpp"
#include "support/errors.hpp"
#include "support/vector_targets.hpp"

namespace tercet::qr::testing {
namespace {

struct Factors {
  Matrix matrix;
  Matrix tau;
};

Factors factor_copy(ConstView a, const Plan& plan, int threads, const Grid& grid = Grid()) {
  const DistributedMatrix matrix = distribute(a, grid, plan.block_size);
  const Axis diagonal = matrix.columns().slice({0, matrix.view().diagonal()});
  Matrix tau(diagonal.local_size(), 1);
  factor(matrix.view(), plan, *cpu_backend(threads), Use::factors_only)
      .copy_tau(tau.values().data());
  return {gathered(matrix.view()), all_rows(tau, diagonal, grid.across())};
}

void expect_stable(ConstView a, const Plan& plan, int threads, const Grid& grid = Grid()) {
  SCOPED_TRACE(::testing::Message() << a.rows << " x " << a.columns << ", block " << plan.block_size
                                    << ", " << plan.workers << " workers");
  const Factors factors = factor_copy(a, plan, threads, grid);
  if (!grid.all().is_root()) return;
  const Ratios ratios = judge_factors(a, factors.matrix, factors.tau.values());
  EXPECT_LT(ratios.residual, acceptable_ratio);
  EXPECT_LT(ratios.orthogonality, acceptable_ratio);
}

void expect_all_types_stable(Index rows, Index columns, const Plan& plan, int threads,
                             const Grid& grid = Grid()) {
  for (const auto& [name, matrix] : hard_matrices(rows, columns)) {
    SCOPED_TRACE(name);
    expect_stable(matrix, plan, threads, grid);
  }
}

TEST(Factor, EveryMatrixTypeIsStableOnEveryPath) {
  expect_all_types_stable(9001, 37, {.block_size = 64}, 3);                // One tall panel.
  expect_all_types_stable(2500, 210, {.block_size = 96}, 2);               // Threads share rows.
  expect_all_types_stable(403, 397, {.block_size = 48, .workers = 3}, 3);  // Tasks.
  expect_all_types_stable(210, 650, {.block_size = 24, .workers = 2}, 2);
  expect_all_types_stable(150, 700, {.block_size = 150}, 2);  // Threads share columns.
}

TEST(Factor, EveryMatrixTypeIsStableOnEveryVectorTarget) {
  test::on_each_vector_target([] {
    expect_all_types_stable(330, 101, {.block_size = 40}, 1);
    expect_all_types_stable(2100, 31, {.block_size = 24}, 1);
  });
}

TEST(Factor, SmallMatricesAreStableWithoutTasksOnEveryVectorTarget) {
  test::on_each_vector_target([] {
    for (const auto& [rows, columns] : {std::pair{1, 1}, {2, 9}, {8, 8}, {29, 50}, {128, 13}}) {
      for (const auto& [name, a] : hard_matrices(rows, columns)) {
        Matrix factors = a;
        std::vector<double> tau(std::min(rows, columns));
        factor_as_lapack(factors, tau.data(), 1);
        const Ratios ratios = judge_factors(a, factors, tau);
        EXPECT_LT(ratios.residual, acceptable_ratio) << name << ", " << rows << " rows";
        EXPECT_LT(ratios.orthogonality, acceptable_ratio) << name << ", " << rows << " rows";
      }
    }
  });
}

TEST(Factor, TinyAndEmptyMatricesWork) {
  for (const Index rows : {0, 1, 2, 5, 33}) {
    for (const Index columns : {0, 1, 3, 34})
      expect_all_types_stable(rows, columns, {.block_size = 3}, 1);
  }
}

TEST(Factor, GramPanelsLoseNoMoreOrthogonalityThanAFewRoundings) {
  for (const double condition : {1.0, 3.0, 10.0, 100.0, 1e4, 1e6, 1e8, 1e12}) {
    const Matrix a = with_spectrum(20000, 24, condition, 24);
    const Factors factors = factor_copy(a, {.block_size = 24}, 1);
    const double loss =
        judge_factors(a, factors.matrix, factors.tau.values()).orthogonality * 20000;
    EXPECT_LT(loss, 150) << "roundings, at condition " << condition;
  }
}

TEST(Factor, NanPassesThroughAndSparesEarlierColumns) {
  for (const double poison : {std::nan(""), HUGE_VAL}) {
    for (const Index rows : {40, 900}) {
      Matrix a = random_matrix(rows, 30);
      const Factors clean = factor_copy(a, {.block_size = 16}, 1);
      a(25, 20) = poison;
      const Factors factors = factor_copy(a, {.block_size = 16}, 1);
      EXPECT_LT(distance(factors.matrix.view().column_block({0, 20}),
                         clean.matrix.view().column_block({0, 20})),
                1e-12);
      EXPECT_FALSE(std::isfinite(factors.matrix(20, 20)));
    }
  }
}

TEST(FactorOnRanks, EveryMatrixTypeIsStable) {
  on_each_grid([](const Grid& grid) {
    expect_all_types_stable(420, 75, {.block_size = 36}, 1, grid);
    expect_all_types_stable(45, 70, {.block_size = 8}, 1, grid);
    for (const Index rows : {0, 1, 7}) {
      for (const Index columns : {0, 1, 9})
        expect_stable(random_matrix(rows, columns), {.block_size = 4}, 1, grid);
    }
  });
}

TEST(FactorOnRanks, EveryScheduleGivesTheSameBits) {
  const Matrix a = random_matrix(300, 330);
  on_each_grid([&](const Grid& grid) {
    Plan plan{.block_size = 16, .workers = grid.down().size() == 1 ? 3 : 1};
    expect_stable(a, plan, 3, grid);
    const Factors first = factor_copy(a, plan, 3, grid);
    for (const auto& [name, schedule] : named_schedules) {
      plan.schedule = schedule;
      EXPECT_EQ(distance(factor_copy(a, plan, 3, grid).matrix, first.matrix), 0) << name;
    }
  });
}

TEST(FactorOnRanks, OneRanksMonitorStopsThemAll) {
  on_each_grid([](const Grid& grid) {
    const DistributedMatrix a = distribute(random_matrix(200, 200), grid, 8);
    const bool is_last = grid.all().rank() + 1 == grid.all().size();
    const auto run = [&] {
      factor(a.view(), {.block_size = 8}, *cpu_backend(1), Use::factors_only,
             [&](double fraction) { return is_last && fraction > 0.3; });
    };
    EXPECT_EQ(test::error_of(run, ExitCode::stopped),
              "stopped before the factorisation was complete");
  });
}

TEST(OrthogonalFactorOnRanks, ThinQTimesRIsA) {
  on_each_grid([](const Grid& grid) {
    for (const auto& [rows, columns] : {std::pair<Index, Index>{310, 45}, {50, 50}, {30, 77}}) {
      const Matrix whole = random_matrix(rows, columns);
      const DistributedMatrix a = distribute(whole, grid, 12);
      const DistributedMatrix original = a.clone(1);
      const auto backend = cpu_backend(2);
      const Factorisation qr = factor(a.view(), {.block_size = 12}, *backend, Use::apply_q);
      EXPECT_LT(residual_ratio(qr, original.view(), *backend, 1), 1);
      const DistributedMatrix r = a.clone(1);
      keep_upper(r.view());
      const DistributedView q = form_q(qr, *backend);
      EXPECT_LT(orthogonality_ratio(q, 2), 3);
      const Matrix top = gathered(r.view().block({0, q.columns.size}, {0, columns}));
      EXPECT_LT(distance(product(gathered(q), top), whole), 1e-13);
    }
  });
}

TEST(OrthogonalFactorOnRanks, TheRatiosNoticeOneWrongEntry) {
  on_each_grid([](const Grid& grid) {
    Matrix whole = random_matrix(60, 40);
    const DistributedMatrix a = distribute(whole, grid, 8);
    const auto backend = cpu_backend(1);
    const Factorisation qr = factor(a.view(), {.block_size = 8}, *backend, Use::apply_q);
    whole(50, 30) += 1e-9;
    EXPECT_GT(residual_ratio(qr, distribute(whole, grid, 8).view(), *backend, 1), acceptable_ratio);
    const DistributedView q = form_q(qr, *backend);
    fill(q.block({50, 51}, {30, 31}).local, 0);
    EXPECT_GT(orthogonality_ratio(q, 2), acceptable_ratio);
  });
}

TEST(ChooseGrid, TallMatricesGetGridRowsAndOthersGridColumns) {
  EXPECT_EQ(choose_grid(1000000, 100, 6).rows, 6);
  EXPECT_EQ(choose_grid(100, 1000000, 6).columns, 6);
  EXPECT_EQ(choose_grid(5000, 5000, 2).columns, 2);
  EXPECT_EQ(choose_grid(50000, 50000, 128).rows, 8);
}

}  // namespace
}  // namespace tercet::qr::testing
