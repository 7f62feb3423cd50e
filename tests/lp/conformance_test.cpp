// The CPU, the emulated card and a real one, each against plain references and known answers.

#include <gmock/gmock.h>

#include <numeric>

#include "cuda/host/lp_backend.hpp"
#include "lp/dense/host_columns.hpp"
#include "lp/dense/host_tableau.hpp"
#include "lp/device_check.hpp"
#include "lp/generate.hpp"
#include "lp/solve.hpp"
#include "parallel/one_rank.hpp"
#include "support/gpus.hpp"
#include "support/ranks.hpp"

namespace tercet::lp {
namespace {

class PlainTableau final : public dense::TableauPart {
 public:
  PlainTableau(Index rows, Index columns)
      : m_(static_cast<Index>(dense::padded_rows(rows))), n_(columns), t_(n_, Column(m_)) {}

  void load(const double* source) override {
    for (Column& column : t_) std::copy_n(std::exchange(source, source + m_), m_, column.begin());
  }
  void read_column(Index k, double* column) override { std::ranges::copy(t_[k], column); }
  void read_row(Index i, double* row) override {
    for (const Column& column : t_) *row++ = column[i];
  }
  void multiply(const double* x, double* sums) override {
    std::fill_n(sums, m_, 0);
    each([&](Index i, Index k) { sums[i] += t_[k][i] * x[k]; });
  }
  void multiply_transposed(const double* y, double* sums) override {
    std::fill_n(sums, n_, 0);
    each([&](Index i, Index k) { sums[k] += t_[k][i] * y[i]; });
  }
  void squares(Edges edges, double* sums) override {
    std::fill_n(sums, edges == Edges::dual ? m_ : n_, 0);
    each([&](Index i, Index k) { sums[edges == Edges::dual ? i : k] += t_[k][i] * t_[k][i]; });
  }
  void pivot(dense::Pivot pivot, const double* edge, Edges edges, double* products) override {
    Column row(n_);
    read_row(pivot.row, row.data());
    edges == Edges::dual ? multiply(row.data(), products) : multiply_transposed(edge, products);
    Column image(m_);
    for (Index i = 0; i < m_; ++i) image[i] = (i == pivot.row ? 1 : -edge[i]) / edge[pivot.row];
    pivot_panel({&pivot, 1}, image.data());
  }
  void pivot_panel(std::span<const dense::Pivot> pivots, const double* panel) override {
    const std::vector<Column> old = t_;
    for (const dense::Pivot& pivot : pivots) {
      for (Column& column : t_) column[pivot.row] = 0;
    }
    for (Index t = 0; t < std::ssize(pivots); ++t) {
      each([&](Index i, Index k) { t_[k][i] += panel[t * m_ + i] * old[k][pivots[t].row]; });
    }
    for (const dense::Pivot& pivot : pivots) {
      const double* const image = std::exchange(panel, panel + m_);
      if (pivot.position >= 0 && pivot.position < n_) t_[pivot.position].assign(image, panel);
    }
  }
  void wait() override {}

 private:
  using Column = std::vector<double>;

  template <class Visit>
  void each(Visit visit) const {
    for (Index k = 0; k < n_; ++k) {
      for (Index i = 0; i < m_; ++i) visit(i, k);
    }
  }

  Index m_;
  Index n_;
  std::vector<Column> t_;
};

class PlainColumns final : public dense::SweptColumns {
 public:
  explicit PlainColumns(std::span<const float> entries) : entries_(entries) {}

  void start(std::span<const dense::Probe> probes, std::span<const float> y) override {
    probes_ = probes;
    y_ = y;
  }
  void finish(std::span<double> prices, std::span<double> sum) override {
    for (std::size_t k = 0; k < probes_.size(); ++k) {
      const auto [j, offset, slope, lower, upper] = probes_[k];
      const auto column = entries_.subspan(j * y_.size());
      prices[k] = std::inner_product(y_.begin(), y_.end(), column.begin(), 0.0);
      const double weight = std::clamp(offset + slope * prices[k], lower, upper);
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * column[i];
    }
  }

 private:
  std::span<const float> entries_;
  std::span<const dense::Probe> probes_;
  std::span<const float> y_;
};

/// A card with less room than it has.
class CrampedDevice final : public Device {
 public:
  CrampedDevice(Device& whole, std::uint64_t bytes) : whole_(whole), bytes_(bytes) {}

  [[nodiscard]] std::uint64_t free_bytes() const override { return bytes_; }
  std::unique_ptr<dense::SweptColumns> swept_columns(const float* entries, std::size_t stride,
                                                     Index count) override {
    return whole_.swept_columns(entries, stride, count);
  }
  std::unique_ptr<dense::TableauPart> tableau_part(Index rows, Index columns) override {
    return whole_.tableau_part(rows, columns);
  }
  std::unique_ptr<SparsePricer> sparse_pricer(const SparseMatrix& matrix, Index resident) override {
    return whole_.sparse_pricer(matrix, resident);
  }

 private:
  Device& whole_;
  std::uint64_t bytes_;
};

constexpr Recipe sparse_recipe{.rows = 30, .columns = 90, .entries_per_column = 12};
constexpr Recipe dense_recipe_for_cards{.rows = 100, .columns = 110, .entries_per_column = 100};

/// Returns the devices' share.
double solve_known(Recipe recipe, Status status, Method method, Devices& devices,
                   Communicator& ranks) {
  recipe.status = status;
  const auto [model, optimum] = generate(recipe);
  Problem problem;
  problem.model = model;
  const SimplexOptions simplex{
      .method = method, .parallel = Parallel::columns, .devices = &devices};
  const Answer answer = solve(problem, {.simplex = simplex, .presolve = false}, ranks);
  EXPECT_EQ(answer.solution.status, status);
  EXPECT_EQ(answer.attempts, 1);
  if (status == Status::optimal) {
    EXPECT_NEAR(answer.solution.objective, optimum, 1e-7 * (1 + std::abs(optimum)));
  }
  return answer.solution.statistics.device_share;
}

class LpConformance : public test::Conformance {
 protected:
  /// Null for the CPU.
  Device* device() {
    const DeviceList list = devices.for_work(true);
    EXPECT_EQ(list.empty(), is_cpu());
    return list.empty() ? nullptr : list.front().get();
  }
  static bool is_cpu() { return GetParam() == test::Processor::cpu; }
  void SetUp() override {
    Conformance::SetUp();
    if (IsSkipped()) return;
    cards.emplace(gpus());
    devices = gpu::lp_devices(*cards, *alone);
  }

  std::unique_ptr<Communicator> alone = one_rank();
  std::optional<gpu::Gpus> cards;
  Devices devices{nullptr, false};
};

constexpr std::array<std::pair<Index, Index>, 6> part_shapes{
    {{1, 1}, {24, 8}, {33, 130}, {700, 37}, {5, 1100}, {3000, 9}}};

TEST_P(LpConformance, ATableauPivotsAndMultipliesAsThePlainOneDoes) {
  for (const auto& [rows, columns] : part_shapes) {
    const std::unique_ptr<dense::TableauPart> part =
        is_cpu() ? std::make_unique<dense::HostTableau>(rows, columns, 2)
                 : device()->tableau_part(rows, columns);
    PlainTableau plain(rows, columns);
    EXPECT_LT(largest_error(exercise(*part, rows, columns), exercise(plain, rows, columns)), 1e-9)
        << rows << " x " << columns;
  }
}

TEST_P(LpConformance, ASweepPricesAndSumsAsThePlainOneDoes) {
  for (const auto& [rows, columns] : part_shapes) {
    const std::size_t stride = dense::rounded_up(rows, 16);
    const std::vector<float> entries = exercise_entries(stride, columns);
    const std::unique_ptr<dense::SweptColumns> swept =
        is_cpu() ? std::make_unique<dense::HostColumns>(entries.data(), stride, 2)
                 : device()->swept_columns(entries.data(), stride, columns);
    PlainColumns plain(entries);
    EXPECT_LT(largest_error(exercise(*swept, stride, columns), exercise(plain, stride, columns)),
              1e-4)
        << rows << " x " << columns;
  }
}

TEST_P(LpConformance, SparseColumnsOfAnyLengthArePricedAsPlainProductsAre) {
  if (is_cpu()) GTEST_SKIP() << "the CPU prices by row, which the solves below cover";
  for (const double entries : {1.0, 30.0, 300.0}) {
    const SparseMatrix matrix =
        generate({.rows = 400, .columns = 70, .entries_per_column = entries}).model.matrix;
    for (const Index resident : {1, 33, 70}) {
      EXPECT_LT(pricing_error(*device()->sparse_pricer(matrix, resident), matrix, resident), 1e-12);
    }
  }
}

TEST_P(LpConformance, BothPathsProveEachKnownStatusAtTheFirstAttempt) {
  for (const Recipe& recipe : {sparse_recipe, dense_recipe_for_cards}) {
    for (const auto& [status, method] : {std::pair{Status::optimal, Method::primal},
                                         {Status::optimal, Method::automatic},
                                         {Status::infeasible, Method::dual},
                                         {Status::unbounded, Method::automatic}}) {
      EXPECT_EQ(solve_known(recipe, status, method, devices, *alone), is_cpu() ? 0 : 1);
    }
  }
}

TEST_P(LpConformance, TwoCardsThatAreTooSmallShareTheColumnsWithTheCpu) {
  if (is_cpu()) GTEST_SKIP() << "it has no cards";
  for (const auto& [recipe, bytes] : {std::pair{sparse_recipe, 12'000},
                                      {dense_recipe_for_cards, 80'000},
                                      {dense_recipe_for_cards, 165'000}}) {
    const auto claim = [&, room = bytes] {
      std::vector<std::unique_ptr<Device>> both(2);
      for (auto& card : both) card = std::make_unique<CrampedDevice>(*device(), room);
      return both;
    };
    Devices cramped(claim, true);
    for (const Method method : {Method::dual, Method::primal}) {
      const double share = solve_known(recipe, Status::optimal, method, cramped, *alone);
      EXPECT_GT(share, 0);
      EXPECT_TRUE(share < 1 || bytes > 100'000);  // then only the tableau is too large
    }
  }
}

TERCET_ON_EACH_PROCESSOR(LpConformance);

class LpConformanceOnRanks : public test::Conformance {};

TEST_P(LpConformanceOnRanks, RanksWithAndWithoutACardSplitTheColumns) {
  test::on_rank_counts({3}, [](Communicator& ranks) {
    gpu::Gpus cards = ranks.rank() == 1 ? gpu::Gpus(0) : gpus();
    const auto alone = one_rank();
    Devices own = gpu::lp_devices(cards, *alone);
    for (const Recipe& recipe : {sparse_recipe, dense_recipe_for_cards}) {
      solve_known(recipe, Status::optimal, Method::automatic, own, ranks);
    }
  });
}

TERCET_ON_EACH_PROCESSOR(LpConformanceOnRanks);

TEST(LpDevices, AreNotStartedForASmallModel) {
  bool was_started = false;
  const auto claim = [&] {
    was_started = true;
    return std::vector<std::unique_ptr<Device>>();
  };
  Devices devices(claim, false);
  for (const Recipe& recipe : {sparse_recipe, dense_recipe_for_cards}) {
    solve_known(recipe, Status::optimal, Method::automatic, devices, *one_rank());
  }
  EXPECT_FALSE(was_started);
}

TEST(LpDevices, AreWorthStartingOnlyIfAllThreadsWouldTakeASecond) {
  Devices devices(nullptr, false);
  const auto repays = [&](double thread_seconds, int threads) {
    return SimplexOptions{.threads = threads, .devices = &devices}.repays_a_device(thread_seconds,
                                                                                   *one_rank());
  };
  EXPECT_TRUE(repays(2, 1));
  EXPECT_FALSE(repays(2, 16));
  EXPECT_TRUE(repays(20, 16));
}

TEST(LpDevices, ACardThatGivesWrongResultsIsReportedAndNotUsed) {
  if (!test::has_emulation()) GTEST_SKIP() << "the emulation is not built";
  const test::ScopedVariable fault("TERCET_EMULATED_FAULT", "corrupt");
  const auto alone = one_rank();
  gpu::Gpus cards(1, test::emulated_plugin());
  Devices devices = gpu::lp_devices(cards, *alone);
  testing::internal::CaptureStderr();
  EXPECT_EQ(solve_known(sparse_recipe, Status::optimal, Method::dual, devices, *alone), 0);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("failed its check"));
}

}  // namespace
}  // namespace tercet::lp
