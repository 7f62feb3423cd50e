// What every back end must do, against plain loops and LAPACK.

#include <cmath>

#include "cuda/host/qr_backend.hpp"
#include "qr/factor/accuracy.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/fixtures.hpp"
#include "qr/solve/least_squares.hpp"
#include "support/errors.hpp"
#include "support/gpus.hpp"
#include "support/program.hpp"

namespace tercet::qr::testing {
namespace {

using test::ScopedVariable;

class QrConformance : public test::Conformance {
 protected:
  static Processors processors(int threads, const Grid& grid = Grid()) {
    gpu::Gpus cards = gpus();
    Processors chosen = choose_processors(0, 0, threads, cards, grid.all());
    EXPECT_EQ(chosen.card_bytes > 0, GetParam() != test::Processor::cpu);
    return chosen;
  }

  /// Returns what `work` makes of a matrix that is one block.
  static Matrix as_panel(Matrix a, const Backend::PanelWork& work) {
    const Processors chosen = processors(1);
    const auto resident = chosen.backend->attach(a, a.columns());
    chosen.backend->with_panel(a, work);
    resident->copy_back();
    return a;
  }

  /// Factors `whole` and forms its Q.
  static void expect_stable(ConstView whole, Index block, const Processors& chosen, int threads,
                            const Grid& grid = Grid()) {
    const DistributedMatrix a = distribute(whole, grid, block);
    const Plan plan = make_plan(
        a.view(), {.threads = threads, .block_size = block, .card_bytes = chosen.card_bytes});
    Factorisation qr = factor(a.view(), plan, *chosen.backend, Use::apply_q);
    const Axis diagonal = a.columns().slice({0, a.view().diagonal()});
    Matrix my_tau(diagonal.local_size(), 1);
    qr.copy_tau(my_tau.values().data());
    const Matrix tau = all_rows(my_tau, diagonal, grid.across());
    const Matrix factors = gathered(a.view());
    const Matrix q = gathered(form_q(std::move(qr), *chosen.backend));
    if (!grid.all().is_root()) return;
    const Ratios ratios = judge_factors(whole, factors, tau.values());
    EXPECT_LT(ratios.residual, acceptable_ratio);
    EXPECT_LT(ratios.orthogonality, acceptable_ratio);
    EXPECT_LT(distance(q, explicit_q(factors, tau.values())), 1e-13);
  }
};

TERCET_ON_EACH_PROCESSOR(QrConformance);

TEST_P(QrConformance, CrossProductsAreSumsOverAllRows) {
  for (const Index rows : {700, 1024, 2307}) {
    const Matrix a = random_matrix(rows, 45);
    as_panel(a, [&](PanelBackend& backend, View panel) {
      const Matrix all = product(transposed(a), a);
      EXPECT_LT(distance(backend.cross_product(panel.column_block({3, 10}), panel),
                         all.view().row_block({3, 10})),
                1e-11);
      const Matrix gram = backend.gram(panel);
      for (Index j = 0; j < 45; ++j) {
        EXPECT_LT(distance(gram.view().block({0, j + 1}, {j, j + 1}),
                           all.view().block({0, j + 1}, {j, j + 1})),
                  1e-11);
      }
      EXPECT_EQ(distance(backend.gram(panel.rows_from(rows)), Matrix(45, 45)), 0);
    });
  }
}

TEST_P(QrConformance, MagnitudesNoticeWhatIsNotFinite) {
  Matrix a = random_matrix(900, 4);
  a(899, 0) = -7;
  a(300, 1) = std::nan("");
  a(0, 2) = -HUGE_VAL;
  fill(a.view().column_block({3, 4}), 0);
  as_panel(a, [](PanelBackend& backend, View panel) {
    const Matrix largest = backend.column_magnitudes(panel);
    EXPECT_EQ(std::vector(largest.values().begin(), largest.values().end()),
              std::vector({7.0, HUGE_VAL, HUGE_VAL, 0.0}));
  });
}

TEST_P(QrConformance, SubstitutionUndoesARightProduct) {
  for (const Index width : {1, 31, 32, 33, 100}) {
    const Matrix a = random_matrix(width == 1 ? 17'000 : 701, width);
    Matrix upper = random_matrix(width, width, 3);
    keep_upper(on_one_rank(upper, Grid()));
    add(4, Matrix::identity(width), upper);
    const Matrix times = as_panel(
        a, [&](PanelBackend& backend, View panel) { backend.multiply_right(panel, upper); });
    EXPECT_LT(distance(times, product(a, upper)), 1e-13);
    const Matrix back = as_panel(
        times, [&](PanelBackend& backend, View panel) { backend.solve_right(panel, upper); });
    EXPECT_LT(distance(back, a), 1e-12) << width;
  }
}

TEST_P(QrConformance, EveryMatrixTypeIsStable) {
  const Processors chosen = processors(3);
  for (const auto& [name, matrix] : hard_matrices(700, 77)) {
    SCOPED_TRACE(name);
    expect_stable(matrix, 36, chosen, 3);
  }
  // The widest panel that a card factors alone, and then a square one.
  for (const auto& [name, matrix] : hard_matrices(170, 170)) {
    SCOPED_TRACE(name);
    expect_stable(matrix, 128, chosen, 3);
  }
}

TEST_P(QrConformance, AnyShapeIsStable) {
  const Processors chosen = processors(2);
  expect_stable(random_matrix(1100, 310), 300, chosen, 2);  // A panel is split.
  expect_stable(random_matrix(650, 800), 48, chosen, 2);
  expect_stable(random_matrix(9, 17'000), 8, chosen, 2);  // An update has two slabs.
  for (const Index rows : {0, 1, 3}) expect_stable(random_matrix(rows, 2), 4, chosen, 2);
}

TEST_P(QrConformance, ARunRepeatsToTheBit) {
  const Processors chosen = processors(3);
  std::array copies{random_matrix(900, 330), random_matrix(900, 330)};
  const Grid grid;
  for (Matrix& a : copies) {
    const DistributedView matrix = on_one_rank(a, grid);
    factor(matrix,
           make_plan(matrix, {.threads = 3, .block_size = 32, .card_bytes = chosen.card_bytes}),
           *chosen.backend, Use::factors_only);
  }
  EXPECT_EQ(distance(copies[0], copies[1]), 0);
}

TEST_P(QrConformance, LeastSquaresRecoversTheSolutionAtLowRank) {
  const Processors chosen = processors(2);
  const Matrix a = with_spectrum(900, 90, 10, 60);
  const Matrix x = product(transposed(a), random_matrix(900, 2));
  const Solution solution = solve_least_squares(
      distribute(a, Grid(), 32), distribute(product(a, x), Grid(), 32),
      {{.threads = 2, .block_size = 32, .card_bytes = chosen.card_bytes}}, *chosen.backend);
  EXPECT_EQ(solution.rank, 60);
  EXPECT_LT(distance(solution.x.local(), x), 1e-12);
}

// The variables bear on the emulation only: two cards that each keep a few of the 38 blocks and
// stream the others, and a CPU that takes one.
TEST_P(QrConformance, SeveralSmallCardsAndTheCpuShareAMatrix) {
  const ScopedVariable cards("TERCET_EMULATED_GPUS", "2");
  const ScopedVariable memory("TERCET_EMULATED_MEMORY", "2600000");
  const Processors chosen = processors(2);
  expect_stable(random_matrix(800, 601), 16, chosen, 2);
  if (GetParam() != test::Processor::emulation) return;
  const auto [on_cards, on_cpu] = chosen.backend->workload();
  EXPECT_GT(on_cards, 20 * on_cpu);
  expect_stable(random_matrix(9000, 40), 16, chosen, 2);
  EXPECT_EQ(chosen.backend->workload().on_cards, on_cards) << "blocks this tall stay on the CPU";
}

TEST_P(QrConformance, WorkGoesOnFromAnyColumnWithOtherBlocks) {
  const ScopedVariable cards("TERCET_EMULATED_GPUS", "2");
  const Matrix whole = random_matrix(800, 100);
  const Grid grid;
  const DistributedMatrix a = distribute(whole, grid, 25);
  const auto cpu = cpu_backend(1);
  Factorisation first = partly_factored(a.view(), {.block_size = 25}, {}, *cpu);
  continue_factoring(first, {.block_size = 25}, *cpu, Use::apply_q, {}, [] { return true; });
  std::vector<double> tau(100);
  first.copy_tau(tau.data());
  const Processors chosen = processors(1);
  Factorisation qr =
      partly_factored(a.view(), {.block_size = 40}, std::span(tau).first(25), *chosen.backend);
  // With narrower blocks on the cards than in the plan, a panel lies on both.
  continue_factoring(qr, {.block_size = 16}, *chosen.backend, Use::apply_q, {}, {});
  EXPECT_LT(residual_ratio(qr, distribute(whole, grid, 25).view(), *chosen.backend, 1), 1);
}

class QrConformanceOnRanks : public QrConformance {};
TERCET_ON_EACH_PROCESSOR(QrConformanceOnRanks);

TEST_P(QrConformanceOnRanks, RanksWithUnlikeProcessorsAgree) {
  on_each_grid([](const Grid& grid) {
    const int rank = grid.all().rank();
    const ScopedVariable memory(
        "TERCET_EMULATED_MEMORY",
        std::to_string((rank % 2 == 0 ? 3'000'000 : 9'000'000) * grid.all().size()));
    Processors chosen = processors(2, grid);
    if (rank == 1 && grid.all().size() > 3) chosen.backend = cpu_backend(2);
    expect_stable(with_spectrum(1300, 290, 1e9, 290), 20, chosen, 2, grid);
  });
}

TEST(QrCommand, UsesAGpuOnlyIfItPassesItsCheck) {
  if (!test::has_emulation()) GTEST_SKIP() << "the emulation is not built";
  const ScopedVariable plugin("TERCET_GPU_PLUGIN", test::emulated_plugin());
  const std::vector<std::string> words{"qr",     "--random", "900x300",  "--check",
                                       "--gpus", "1",        "--report", "/dev/stderr"};
  const test::Outcome sound = test::run_tercet(words);
  EXPECT_EQ(sound.code, 0) << sound.err;
  EXPECT_NE(sound.err.find("gpu_work_share"), std::string::npos);

  const ScopedVariable fault("TERCET_EMULATED_FAULT", "corrupt");
  const test::Outcome faulty = test::run_tercet(words);
  EXPECT_EQ(faulty.code, 0);
  EXPECT_NE(faulty.err.find("failed its check"), std::string::npos);
  EXPECT_EQ(faulty.err.find("gpu_work_share"), std::string::npos);
}

}  // namespace
}  // namespace tercet::qr::testing
