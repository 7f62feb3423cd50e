#include "model/fit/advice.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace tercet::model {
namespace {

/// The powers of two below `most`, and `most`.
std::vector<int> doublings_up_to(int most) {
  std::vector<int> counts;
  for (int count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

/// Part of one node, or whole nodes; each split into ranks and threads in every even way.
std::vector<Layout> layouts_within(const Allowance& allowance) {
  std::vector<Layout> layouts;
  for (const int nodes : doublings_up_to(allowance.nodes)) {
    for (const int cores : doublings_up_to(allowance.cores_a_node)) {
      if (nodes > 1 && cores < allowance.cores_a_node) continue;
      for (int ranks = 1; ranks <= cores; ++ranks) {
        if (cores % ranks == 0)
          layouts.push_back({ranks * nodes, cores / ranks, allowance.gpus, nodes});
      }
    }
  }
  return layouts;
}

std::string resource_behind(const StageTime& stage, const Layout& layout, const Engine& engine) {
  const Term& term = stage.main_term;
  const Resource resource = term.resource(engine);
  std::string name = name_of(resource);
  if (resource >= Resource::latency) return name;
  if (term.uses_gpus()) {
    const bool gpus_are_worth_more = term.gpu_worth * layout.gpus * layout.nodes > layout.cores();
    const bool gpus_limit = gpus_are_worth_more == (term.sharing == Sharing::gpu_and_host);
    return gpus_limit ? "the GPUs" : "the host's cores";
  }
  if (is_wait_for_ranks(stage.name)) return "uneven work";
  if (term.sharing == Sharing::serial) return name + ", on one core";
  if (term.sharing == Sharing::ranks) return name + ", on one thread a rank";
  return term.sharing == Sharing::threads ? name + ", on one rank's threads" : name;
}

std::optional<double> best_cpu_share(const Model& model, const Quantities& sizes,
                                     const Advice& advice) {
  const std::vector<StageTime>& stages = advice.prediction.stages;
  const auto stage = std::ranges::find(stages, device_stage, &StageTime::name);
  if (stage == stages.end()) return std::nullopt;
  const Term& term = stage->main_term;
  if (!term.uses_gpus()) return 0;  // the host is busy enough feeding them
  const double cores = advice.layout.cores();
  const double gpu_cores = term.gpu_worth * advice.layout.gpus * advice.layout.nodes;
  if (term.sharing == Sharing::gpu_and_host) return cores / (cores + gpu_cores);
  if (model.cpu_stages.empty()) return std::nullopt;

  // With a share s, the cores take s x alone + (1 - s) x feeding, and the GPUs (1 - s) x their
  // time.
  Layout without_gpus = advice.layout;
  without_gpus.gpus = 0;
  double alone = 0;
  for (const StageTime& other : predict(model, sizes, without_gpus).stages) {
    if (std::ranges::count(model.engine().device_stages, other.name) > 0) alone += other.seconds;
  }
  const double spare = stage->seconds * std::max(0.0, 1 - gpu_cores / cores);
  return spare > 0 ? spare / (alone + spare) : 0;
}

}  // namespace

Advice advise(const Model& model, const Quantities& sizes, const Allowance& allowance) {
  std::vector<Advice> choices;
  double least_bytes = HUGE_VAL;
  double least_cost = HUGE_VAL;
  for (const Layout& layout : layouts_within(allowance)) {
    const Prediction prediction = predict(model, sizes, layout);
    const double bytes = prediction.memory_bytes.high * layout.ranks / layout.nodes;
    least_bytes = std::min(least_bytes, bytes);
    if (bytes > allowance.memory_bytes_a_node) continue;
    choices.push_back({layout, prediction, 0, {}, {}, 0});
    least_cost = std::min(least_cost, prediction.seconds.value * layout.cores());
  }
  if (choices.empty()) {
    throw InputError("on {} nodes this may need {} a node; allow more nodes or memory",
                     allowance.nodes, format_bytes(least_bytes));
  }
  for (Advice& choice : choices) {
    choice.efficiency = least_cost / (choice.prediction.seconds.value * choice.layout.cores());
  }
  Advice advice = std::ranges::min(choices, {}, [&](const Advice& choice) {
    return std::pair(choice.efficiency < allowance.least_efficiency,
                     choice.prediction.seconds.value);
  });
  advice.limiting_resource =
      resource_behind(advice.prediction.stages.at(0), advice.layout, model.engine());
  advice.cpu_share = best_cpu_share(model, sizes, advice);
  // The launch, and the time that the job scripts keep for saving.
  constexpr double further_minutes = 3;
  advice.wall_minutes =
      std::llround(std::min(std::ceil(advice.prediction.seconds.high / 60), 1e9) + further_minutes);
  return advice;
}

}  // namespace tercet::model
