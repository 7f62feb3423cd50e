#include "qr/restart/restart.hpp"

#include <cmath>

#include "qr/factor/accuracy.hpp"
#include "qr/factor/orthogonal.hpp"
#include "qr/fixtures.hpp"
#include "qr/solve/least_squares.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/program.hpp"
#include "support/ranks.hpp"

namespace tercet::qr::testing {
namespace {

/// A scratch folder that all ranks of the launch know.
class SharedFolder {
 public:
  SharedFolder() { test::world().broadcast_resizing(path_); }
  ~SharedFolder() { test::world().barrier(); }
  const std::string& path() const { return path_; }

 private:
  test::ScratchFolder folder_;
  std::string path_ = folder_.path("saves");
};

/// Calls body(restart, grid, block size) with no time to spare, on another grid and block size each
/// time, until it ends. Returns how often it was stopped.
int resume_until_done(const std::function<void(Restart&, const Grid&, Index)>& body) {
  const std::vector<GridShape> shapes =
      test::world().size() == 1 ? std::vector{GridShape{1, 1}}
                                : std::vector{GridShape{2, 3}, {1, 2}, {3, 1}, {1, 1}, {1, 5}};
  const SharedFolder folder;
  for (int stops = 0;; ++stops) {
    const GridShape shape = shapes[stops % shapes.size()];
    bool is_done = false;
    test::on_rank_counts({shape.rows * shape.columns}, [&](Communicator& ranks) {
      Checkpoint checkpoint({folder.path()}, Identity("test", Restart::state_format), ranks);
      const Deadline deadline(0);
      Restart restart(checkpoint, deadline, ranks);
      try {
        body(restart, Grid(ranks, shape), 5 + stops % 3 * 2);
        is_done = true;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ExitCode::stopped) << error.what();
        is_done = error.code() != ExitCode::stopped;
      }
    });
    if (test::world().any(is_done)) return stops;
  }
}

TEST(RestartOnRanks, FactorsAndQGoOnWithOtherRanksAndBlocks) {
  for (const auto& [rows, columns] : {std::pair<Index, Index>{170, 95}, {70, 110}}) {
    const Matrix whole =
        scale_columns(random_matrix(rows, columns), [](Index j) { return j != 9; });
    const int stops = resume_until_done([&](Restart& restart, const Grid& grid, Index block) {
      const DistributedMatrix a = distribute(whole, grid, block);
      const auto backend = cpu_backend(1);
      Factorisation qr =
          restart.factor(a.view(), {.block_size = block}, *backend, Use::apply_q, {});
      const DistributedMatrix upper = a.clone(1);
      if (!restart.keep(Restart::Part::r, upper.view())) keep_upper(upper.view());
      const Matrix q = gathered(restart.form_q(std::move(qr), *backend));
      EXPECT_LT(
          distance(product(q, gathered(upper.view().block({0, q.columns()}, {0, whole.columns()}))),
                   whole),
          1e-13);
      EXPECT_LT(distance(product(transposed(q), q), Matrix::identity(q.columns())), 1e-14);
    });
    EXPECT_GT(stops, 10);
  }
}

TEST(RestartOnRanks, LeastSquaresGoesOnAtAnyRank) {
  for (const Index rank : {40, 25}) {
    const Matrix whole = with_spectrum(2000, 40, 100, rank);
    const Matrix sides = random_matrix(2000, 300, 5);
    const auto solve = [&](const Grid& grid, Index block, Restart* restart) {
      const Solution solution = solve_least_squares(
          distribute(whole, grid, block), distribute(sides, grid, block),
          {.factorisation = {.block_size = block}, .refine = false, .restart = restart},
          *cpu_backend(1));
      EXPECT_EQ(solution.rank, rank);
      return gathered(solution.x.view());
    };
    const int stops = resume_until_done([&](Restart& restart, const Grid& grid, Index block) {
      const Matrix x = solve(grid, block, &restart);
      EXPECT_LT(distance(x, solve(Grid(), 8, nullptr)), 1e-10);
    });
    EXPECT_GT(stops, 3);
  }
}

TEST(RestartOnRanks, PausesThatOneRankAsksForChangeNoBit) {
  const Matrix whole = random_matrix(260, 290);
  on_each_grid([&](const Grid& grid) {
    const Plan plan{.block_size = 8, .workers = grid.down().size() == 1 ? 2 : 1};
    const auto backend = cpu_backend(2);
    const DistributedMatrix unbroken = distribute(whole, grid, 8);
    factor(unbroken.view(), plan, *backend, Use::factors_only);
    const DistributedMatrix a = distribute(whole, grid, 8);
    Factorisation qr = partly_factored(a.view(), plan, {}, *backend);
    int stretches = 0;
    for (; !qr.is_complete(); ++stretches) {
      continue_factoring(qr, plan, *backend, Use::factors_only, {},
                         [&] { return grid.all().rank() + 1 == grid.all().size(); });
    }
    EXPECT_GT(stretches, plan.workers > 1 ? 0 : 4);
    EXPECT_EQ(distance(a.local(), unbroken.local()), 0);
  });
}

TEST(RestartOnRanks, AShareOfSeveralPiecesComesBackExactly) {
  for (const auto& [rows, columns] : {std::pair<Index, Index>{1'100'000, 2}, {1100, 1000}}) {
    const SharedFolder folder;
    const Matrix whole = random_matrix(rows, columns);
    const Identity identity("test", 1);
    test::on_rank_counts({1}, [&](Communicator& ranks) {
      const DistributedMatrix a = distribute(whole, Grid(), 50);
      Checkpoint({folder.path()}, identity, ranks).save({}, [&](const PutBlock& put) {
        save_matrix(a.view(), 3, put);
      });
    });
    on_each_grid([&](const Grid& grid) {
      const DistributedMatrix a(grid, whole.rows(), whole.columns(), 64);
      restore_matrix(Checkpoint({folder.path()}, identity, grid.all()), 3,
                     {whole.rows(), whole.columns(), 50, {}}, a.view());
      EXPECT_EQ(distance(a.local(), distribute(whole, grid, 64).local()), 0);
    });
  }
}

TEST(QrCommand, ResumesOnOtherRanksAndRefusesOtherInput) {
  const test::ScratchFolder folder;
  const auto run = [&](const char* size, const char* limit, int ranks) {
    return test::run_tercet(
        {"qr", "--random", size, "--check", "--r", folder.path("r.npy"), "--block-size", "16",
         "--threads", "1", "--checkpoint", folder.path("saves"), "--time-limit", limit},
        ranks);
  };
  EXPECT_EQ(run("200x150", "0", 0).code, 3);
  EXPECT_EQ(run("200x151", "100", 0).code, 2);
  const test::Outcome end = run("200x150", "100", 2);
  EXPECT_EQ(end.code, 0) << end.err;
  EXPECT_NE(end.err.find("resuming after 16 columns"), std::string::npos) << end.err;
  EXPECT_EQ(run("200x151", "100", 0).code, 0) << "the checkpoint is gone";
}

}  // namespace
}  // namespace tercet::qr::testing
