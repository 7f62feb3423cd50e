#include "model/fit/model.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"
#include "model/fit/advice.hpp"
#include "model/fit/model_files.hpp"
#include "parallel/grid_shape.hpp"
#include "support/files.hpp"

namespace tercet::model {
namespace {

using Law = Quantities (*)(double n, const Layout& layout);

double flops_of(double n) { return 4 * n * n * n / 3; }
Quantities square(double n) { return {{"rows", n}, {"columns", n}}; }

double sum_of(const Quantities& stages) {
  double sum = 0;
  for (const auto& stage : stages) sum += stage.second;
  return sum;
}

/// A serial read, a parallel update, and a message for each column.
Quantities on_cpus(double n, const Layout& layout) {
  return {{"read", 2e-8 * n * n},
          {"update", flops_of(n) / 5e10 / layout.cores()},
          {"MPI", 4e-5 * n * std::log2(layout.ranks)}};
}

/// Each core feeds 1e12 flops a second to GPUs that do 2e12 each.
Quantities host_feeds_gpus(double n, const Layout& layout) {
  if (layout.gpus == 0) return on_cpus(n, layout);
  return {
      {"update", std::max(flops_of(n) / 1e12 / layout.cores(), flops_of(n) / 2e12 / layout.gpus)}};
}

Quantities host_helps_gpus(double n, const Layout& layout) {
  return {{"update", flops_of(n) / 5e10 / (layout.cores() + 16 * layout.gpus)}};
}

Machine calibrated() {
  Machine machine;
  machine.cores = 16;
  machine.network = {1e-6, 1e10};
  return machine;
}

std::vector<RunRecord> runs_of(Law law, const std::vector<Layout>& layouts, double noise = 0) {
  Random random(7);
  std::vector<RunRecord> runs;
  for (const double n : {2000, 3000, 5000, 8000}) {
    for (const Layout& layout : layouts) {
      RunRecord& run = runs.emplace_back();
      run.command = run.kind = "qr";
      run.layout = layout;
      run.quantities = square(n);
      run.stages = law(n, layout);
      for (auto& stage : run.stages) stage.second *= random.uniform(1 - noise, 1 + noise);
      run.seconds = sum_of(run.stages);
      run.memory_bytes = 2e7 + 8 * n * n / layout.ranks;
    }
  }
  return runs;
}

const std::vector<Layout> cpu_layouts{{1, 1}, {1, 4}, {2, 1}, {2, 8}, {4, 2}, {8, 1}};
const std::vector<Layout> gpu_layouts{{1, 1, 0}, {1, 8, 0}, {1, 1, 1},  {1, 1, 4},
                                      {1, 4, 1}, {1, 4, 4}, {1, 16, 1}, {1, 16, 2}};

Model fitted(Law law, const std::vector<Layout>& layouts, double noise = 0) {
  return fit(configurations_of(runs_of(law, layouts, noise)), calibrated());
}

TEST(Model, FindsASerialShareAndMessagesThroughNoiseAndSaysWhenItExtrapolates) {
  const Model model = fitted(on_cpus, cpu_layouts, 0.03);
  const Prediction inside = predict(model, square(4000), {4, 4});
  EXPECT_NEAR(inside.seconds.value / sum_of(on_cpus(4000, {4, 4})), 1, 0.03);
  EXPECT_TRUE(inside.extrapolations.empty());

  const Layout far{64, 4, 0, 16};
  const Prediction outside = predict(model, square(20000), far);
  EXPECT_NEAR(outside.seconds.value / sum_of(on_cpus(20000, far)), 1, 0.05);
  EXPECT_NEAR(outside.memory_bytes.value, 2e7 + 8 * 4e8 / 64, 1e3);
  EXPECT_EQ(outside.extrapolations.size(), 4);  // rows, columns, ranks, nodes
  EXPECT_GT(outside.seconds.high / outside.seconds.value,
            1.2 * inside.seconds.high / inside.seconds.value);
}

TEST(Model, GoesToAnotherMachineByTheRateOfEachStage) {
  Machine other = calibrated();
  other.rates[static_cast<int>(Resource::vector)] = {2e11, 2e11};
  other.network->latency *= 10;
  Quantities expected = on_cpus(6000, {4, 2});
  expected["update"] /= 2;
  expected["MPI"] *= 10;
  const Model model = carried_to(fitted(on_cpus, cpu_layouts), other);
  EXPECT_NEAR(predict(model, square(6000), {4, 2}).seconds.value, sum_of(expected), 1e-6);
  EXPECT_THROW(carried_to(Model(), other), InputError);
}

TEST(Model, AllowsOnAnotherNetworkForWaitsThatItPutDownToTheWrongCause) {
  Machine other = calibrated();
  other.network->bandwidth /= 20;
  const Model model = carried_to(fitted(on_cpus, cpu_layouts), other);
  Quantities if_bandwidth_bound = on_cpus(3000, {8, 1});
  if_bandwidth_bound["MPI"] *= 20;
  EXPECT_GT(predict(model, square(3000), {8, 1}).seconds.high, sum_of(if_bandwidth_bound));
  const Estimate alone = predict(model, square(3000), {1, 4}).seconds;
  EXPECT_LT(alone.high, 1.2 * alone.value);
}

TEST(Model, FindsThatTheRanksOfANodeShareItsLink) {
  const Law law = [](double n, const Layout& layout) -> Quantities {
    const double ranks_a_node = 1.0 * layout.ranks / layout.nodes;
    return {{"update", flops_of(n) / 5e10 / layout.cores()},
            {"MPI", 4e-9 * n * n * ranks_a_node * (1 - 1.0 / layout.nodes)}};
  };
  const Model model = fitted(law, {{1, 1}, {4, 1}, {4, 1, 0, 4}, {8, 1, 0, 2}, {16, 1, 0, 2}});
  const Layout far{128, 1, 0, 8};
  EXPECT_NEAR(predict(model, square(9000), far).seconds.value / sum_of(law(9000, far)), 1, 1e-6);
}

TEST(Model, FollowsTheGridThatQrWouldChoose) {
  const Law law = [](double n, const Layout& layout) -> Quantities {
    const GridShape grid = choose_grid(std::lround(n), std::lround(n), layout.ranks);
    return {{"update", flops_of(n) / 5e10 / layout.cores()},
            {"MPI", 5e-8 * n * n / 2 * std::log2(grid.rows) / grid.columns}};
  };
  const test::ScratchFolder folder;
  const Model fit = fitted(law, {{1, 1}, {4, 1}, {16, 1}, {32, 1}, {128, 1}});
  const Model model = read_model(folder.write("model.json", json_of(fit)), "");
  const double summed_down_all = 5e-8 * 1000 * 1000 / 2 * std::log2(64);
  const Prediction tall = predict(model, {{"rows", 1e6}, {"columns", 1000}}, {64, 1});
  const auto waits = std::ranges::find(tall.stages, "MPI", &StageTime::name);
  ASSERT_NE(waits, tall.stages.end());
  EXPECT_NEAR(waits->seconds / summed_down_all, 1, 1e-6);
}

/// A tableau's entry takes 0.1 ns while the tableau fits in 32 MB, and then 0.6.
RunRecord dense_lp_run(double n, int threads) {
  RunRecord run;
  run.command = run.kind = "lp";
  run.layout.threads = threads;
  run.quantities = {{"rows", n},
                    {"columns", n},
                    {"entries", n * n},
                    {"iterations", 100},
                    {"factor_entries_used", n * n},
                    {"tableau_updates", 100 * n * n}};
  run.seconds = run.stages["dense simplex"] = 100 * n * n * (n < 2000 ? 1e-10 : 6e-10) / threads;
  run.memory_bytes = 1e8;
  return run;
}

TEST(Model, FindsWhereTheWorkLeavesTheCacheAndKeepsThatInItsFile) {
  std::vector<RunRecord> runs;
  for (const double n : {600, 900, 1200, 3200, 4000, 5000}) {
    for (const int threads : {1, 2, 4}) runs.push_back(dense_lp_run(n, threads));
  }
  const test::ScratchFolder folder;
  const Model model =
      read_model(folder.write("model.json", json_of(fit(configurations_of(runs), {}))), "");
  for (const RunRecord& run : {dense_lp_run(750, 2), dense_lp_run(20000, 8)})
    EXPECT_NEAR(predict(model, sizes_of(run), run.layout).seconds.value / run.seconds, 1, 0.05);
  const Advice advice = advise(model, sizes_of(dense_lp_run(20000, 1)), {1, 4, 0, HUGE_VAL, 0.7});
  EXPECT_EQ(advice.limiting_resource, "memory bandwidth");
}

TEST(Model, TellsWhetherTheHostOrTheGpusLimitAndWhatTheHostCouldTake) {
  const Model model = fitted(host_feeds_gpus, gpu_layouts);
  for (const Layout layout : {Layout{1, 2, 3}, Layout{1, 12, 2}}) {
    EXPECT_NEAR(
        predict(model, square(7000), layout).seconds.value / sum_of(host_feeds_gpus(7000, layout)),
        1, 0.01);
  }
  const Advice starved = advise(model, square(7000), {1, 2, 4, HUGE_VAL, 0});
  EXPECT_EQ(starved.limiting_resource, "the host's cores");
  EXPECT_EQ(starved.cpu_share, 0);
  // Feeding one GPU takes 2 of 16 cores. The share s solves s / 16 / 5e10 + (1 - s) / 16 / 1e12
  // = (1 - s) / 2e12, for the layout with the fewest cores that is as fast.
  const Advice spare = advise(model, square(7000), {1, 16, 1, HUGE_VAL, 0});
  const double cores = spare.layout.cores();
  const double share = spare.cpu_share.value();
  EXPECT_NEAR(share / cores / 5e10 + (1 - share) / cores / 1e12, (1 - share) / 2e12, 1e-15);
}

TEST(Model, GivesTheShareOfCoresThatWorkBesideTheGpus) {
  const Advice advice =
      advise(fitted(host_helps_gpus, gpu_layouts), square(7000), {1, 16, 3, HUGE_VAL, 0});
  EXPECT_NEAR(advice.cpu_share.value(), 16.0 / (16 + 3 * 16), 0.01);
  EXPECT_EQ(advice.limiting_resource, "the GPUs");
}

TEST(Model, CountsOnlyTheLongerOfLoadingAndSearching) {
  std::vector<RunRecord> runs;
  for (const double residues : {1e8, 2e8, 4e8}) {
    for (const int threads : {1, 2}) {
      RunRecord& run = runs.emplace_back();
      run.command = run.kind = "blastx";
      run.layout.threads = threads;
      run.quantities = {{"query_letters", 1e6},
                        {"database_residues", residues},
                        {"entries_scanned", 5 * residues}};
      run.seconds = run.stages["scan"] = 8e-8 * residues / threads;
      run.background["load ahead"] = 1e-8 * residues;
      run.memory_bytes = 1e8;
    }
  }
  const Model model = fit(configurations_of(runs), {});
  const Quantities sizes{{"query_letters", 1e6}, {"database_residues", 3e8}};
  EXPECT_NEAR(predict(model, sizes, {1, 4}).seconds.value, 6, 1e-6);
  EXPECT_NEAR(predict(model, sizes, {1, 64}).seconds.value, 3, 1e-6);
}

TEST(Advice, StopsWhereMoreCoresAreWastedUnlessMemoryNeedsThem) {
  const Model model = fitted(on_cpus, cpu_layouts);
  // 213 s of parallel work and 8 s of serial: 8 cores are 80% efficient, and 16 are 65%.
  const Advice roomy = advise(model, square(20000), {64, 16, 0, HUGE_VAL, 0.7});
  EXPECT_EQ(roomy.layout, (Layout{1, 8, 0, 1}));
  EXPECT_EQ(roomy.limiting_resource, "vector arithmetic");
  EXPECT_GT(roomy.wall_minutes * 60, roomy.prediction.seconds.high);
  const Advice tight = advise(model, square(20000), {64, 16, 0, 1.5e9, 0.7});
  EXPECT_EQ(tight.layout.nodes, 4);
  EXPECT_EQ(tight.prediction.stages[0].name, "read");
  EXPECT_THROW(advise(model, square(20000), {2, 16, 0, 1.5e9, 0.7}), InputError);
}

TEST(Model, PredictsTheSameFromItsFile) {
  const Model model = fitted(host_feeds_gpus, gpu_layouts, 0.02);
  const test::ScratchFolder folder;
  const Model read = read_model(folder.write("model.json", json_of(model)), "");
  EXPECT_EQ(json_of(predict(read, square(9000), {2, 4, 2})),
            json_of(predict(model, square(9000), {2, 4, 2})));
}

TEST(Model, OpensAFileOfFormatOne) {
  const test::ScratchFolder folder;
  const Model model = read_model(folder.write("model.json", R"({
    "format": 1, "command": "lp", "kind": "lp dense", "simulated": false,
    "machine": {"cores": 0,
      "vector arithmetic": {"alone": 1e11, "loaded": 1e11},
      "scalar arithmetic": {"alone": 1e7, "loaded": 1e7},
      "memory bandwidth": {"alone": 1e10, "loaded": 1e10},
      "memory latency": {"alone": 1e8, "loaded": 1e8}},
    "counts": {"tableau_updates":
      [{"coefficient": 0.5, "work": "iterations x rows x rows", "sharing": ""}]},
    "cpu_stages": {"dense simplex":
      [{"coefficient": 12, "work": "tableau_updates", "sharing": "/ cores"}]},
    "gpu_stages": {}, "overlapped": [], "extents": {},
    "memory": [{"coefficient": 40, "work": "entries", "sharing": "/ ranks"}],
    "errors": {"seconds": 0.1, "seconds_from_fewer_sizes": 0.2, "memory": 0, "slowdown": 0}})"),
                                 "");
  const Prediction prediction = predict(
      model, {{"rows", 1e3}, {"columns", 1e3}, {"entries", 1e6}, {"iterations", 1e4}}, {2, 3});
  EXPECT_DOUBLE_EQ(prediction.seconds.value, 0.1);
  EXPECT_DOUBLE_EQ(prediction.memory_bytes.value, 2e7);
}

TEST(Model, RefusesRunsOfDifferentKindsAndQuestionsThatItCannotAnswer) {
  std::vector<RunRecord> runs = runs_of(on_cpus, cpu_layouts);
  runs[3].simulated = true;
  EXPECT_THROW(configurations_of(runs), InputError);
  const Model model = fitted(on_cpus, cpu_layouts);
  EXPECT_THROW(predict(model, square(100), {1, 1, 1}), InputError);
  EXPECT_THROW(predict(model, {{"rows", 100}}, {}), InputError);
}

}  // namespace
}  // namespace tercet::model
