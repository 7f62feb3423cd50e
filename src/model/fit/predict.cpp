#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "model/fit/model.hpp"

namespace tercet::model {
namespace {

void check_sizes(const Quantities& sizes, const Engine& engine) {
  const auto refuse = [&](const std::string& fault) {
    throw InputError("{}; the sizes are {}{}{}", fault, fmt::join(engine.sizes, ", "),
                     engine.more_sizes.empty() ? "" : " and, if known, ",
                     fmt::join(engine.more_sizes, ", "));
  };
  for (const auto& size : sizes) {
    if (std::ranges::count(engine.sizes, size.first) +
            std::ranges::count(engine.counts, size.first, &Dependence::name) >
        0)
      continue;
    refuse("unknown size " + excerpt(size.first));
  }
  for (const std::string& name : engine.sizes) {
    if (value_of(sizes, name) < 1) refuse("give --size " + name + "=N");
  }
}

StageTime time_of(const std::string& name, const Formula& formula, const Situation& situation) {
  return {name, seconds_of(formula, situation),
          std::ranges::max(formula, {}, [&](const Term& term) { return term.seconds(situation); })};
}

/// Adds what the device stages do not hide of the stage that runs beside them.
void add_overlap(const Model& model, const Situation& situation, std::vector<StageTime>& stages) {
  if (model.overlapped.empty()) return;
  StageTime exposed = time_of(situation.engine.overlapped_stage, model.overlapped, situation);
  for (const StageTime& stage : stages) {
    if (stage.name == device_stage ||
        std::ranges::count(situation.engine.device_stages, stage.name) > 0) {
      exposed.seconds -= stage.seconds;
    }
  }
  if (exposed.seconds > 0) stages.push_back(exposed);
}

/// Notes each coordinate outside the runs; returns how far outside they are in all, in doublings.
double note_extrapolations(const Model& model, const Quantities& coordinates,
                           std::vector<std::string>& notes) {
  double doublings = 0;
  for (const auto& [name, extent] : model.extents) {
    const double value = value_of(coordinates, name);
    if (value == 0 || (value >= extent.least && value <= extent.most)) continue;
    const double nearest = std::max(1.0, value < extent.least ? extent.least : extent.most);
    doublings += std::pow(std::log2(value / nearest), 2);
    notes.push_back(fmt::format("{} {:.6g}, where the runs had {:.6g}", name, value, extent.least));
    if (extent.most > extent.least) notes.back() += fmt::format(" to {:.6g}", extent.most);
  }
  return std::sqrt(doublings);
}

/// Each doubling beyond the runs adds the model's error again, and at least a tenth.
Estimate with_range(double value, double error, double doublings) {
  const double factor = (1 + error) * std::pow(1 + std::max(error, 0.1), doublings);
  return {value, value / factor, value * factor};
}

}  // namespace

Prediction predict(const Model& model, Quantities sizes, const Layout& layout) {
  const Engine& engine = model.engine();
  check_sizes(sizes, engine);
  const Formulas& formulas = layout.gpus == 0 ? model.cpu_stages : model.gpu_stages;
  if (formulas.empty()) {
    throw InputError("the model was fitted to no runs {} GPUs",
                     layout.gpus == 0 ? "without" : "with");
  }
  Prediction prediction{};
  const double doublings =
      note_extrapolations(model, coordinates_of(sizes, layout), prediction.extrapolations);
  const bool has_all_sizes = std::ranges::all_of(
      engine.more_sizes, [&](const std::string& name) { return sizes.contains(name); });

  const Situation situation{engine, sizes, layout, model.machine};
  for (const Dependence& count : engine.counts) {
    const auto formula = model.counts.find(count.name);
    if (formula == model.counts.end()) continue;
    sizes.try_emplace(count.name, std::max(1.0, amount_of(formula->second, situation)));
  }
  for (const auto& [name, formula] : formulas) {
    if (!formula.empty()) prediction.stages.push_back(time_of(name, formula, situation));
  }
  add_overlap(model, situation, prediction.stages);
  std::ranges::stable_sort(prediction.stages, std::greater{}, &StageTime::seconds);

  const Errors& errors = model.errors;
  const double error = has_all_sizes ? errors.seconds : errors.seconds_from_fewer_sizes;
  const auto seconds_with = [&](double factor_on_waits) {
    double seconds = 0;
    for (const StageTime& stage : prediction.stages)
      seconds += stage.seconds * (is_wait_for_ranks(stage.name) ? factor_on_waits : 1);
    return with_range(seconds, error, doublings);
  };
  prediction.seconds = {seconds_with(1).value, seconds_with(1 / errors.waits).low,
                        seconds_with(errors.waits).high * (1 + errors.slowdown)};
  prediction.memory_bytes =
      with_range(amount_of(model.memory, situation), errors.memory, doublings);
  return prediction;
}

Quantities sizes_of(const RunRecord& run) {
  const Engine& engine = engine_of(run.command);
  Quantities sizes;
  for (const auto& names : {engine.sizes, engine.more_sizes}) {
    for (const std::string& name : names) sizes[name] = value_of(run.quantities, name);
  }
  return sizes;
}

Quantities coordinates_of(Quantities sizes, const Layout& layout) {
  sizes.insert({{"ranks", layout.ranks},
                {"threads", layout.threads},
                {"GPUs", layout.gpus},
                {"nodes", layout.nodes},
                {"cores a node", std::ceil(layout.cores() / layout.nodes)}});
  return sizes;
}

Model carried_to(Model model, Machine machine) {
  if (model.machine.cores == 0) {
    throw InputError("the model was fitted without --machine, so it cannot go to another");
  }
  // The coefficients hold for the network that they were fitted with, measured or not.
  if (!machine.network || !model.machine.network) machine.network = model.machine.network;
  // On one network, a fit can hardly tell latency, bandwidth and uneven work apart.
  const auto gain = [&](Resource resource) {
    return machine.rate(resource, 1) / model.machine.rate(resource, 1);
  };
  const auto [least, most] =
      std::minmax({gain(Resource::vector), gain(Resource::latency), gain(Resource::bandwidth)});
  model.errors.waits = most / least;
  model.machine = machine;
  // Four rates do not tell all of a processor.
  constexpr double further_error = 0.1;
  model.errors.seconds += further_error;
  model.errors.seconds_from_fewer_sizes += further_error;
  return model;
}

}  // namespace tercet::model
