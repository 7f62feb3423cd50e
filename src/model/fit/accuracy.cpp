#include "model/fit/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"
#include "model/table.hpp"

namespace tercet::model {
namespace {

/// An LP's iterations are what a GPU would take over, with the collectives among them.
double iteration_seconds(const Quantities& stages, const Engine& engine) {
  double seconds =
      value_of(stages, "MPI") + value_of(stages, device_stage) + value_of(stages, waiting_for_gpu);
  for (const std::string& name : engine.device_stages) seconds += value_of(stages, name);
  return seconds;
}

/// Relative errors in percent, by what they are errors of.
Quantities errors_at(const RunRecord& run, const Prediction& predicted, const Engine& engine) {
  const auto error = [](double estimate, double measured) {
    return 100 * (estimate / std::max(measured, 1e-12) - 1);
  };
  Quantities errors{{"time", error(predicted.seconds.value, run.seconds)},
                    {"memory", error(predicted.memory_bytes.value, run.memory_bytes)}};
  if (run.command != "lp") return errors;
  Quantities stages;
  for (const StageTime& stage : predicted.stages) stages[stage.name] = stage.seconds;
  errors["an iteration"] =
      error(iteration_seconds(stages, engine), iteration_seconds(run.stages, engine));
  return errors;
}

Quantities sizes_and_counts_of(const RunRecord& run, const Engine& engine) {
  Quantities known = sizes_of(run);
  for (const Dependence& count : engine.counts)
    known[count.name] = value_of(run.quantities, count.name);
  return known;
}

std::vector<std::string> figures_of(const RunRecord& run, const Prediction& predicted,
                                    const Engine& engine) {
  std::vector<std::string> row;
  for (const std::string& name : engine.sizes)
    row.push_back(fmt::format("{:.0f}", run.quantities.at(name)));
  for (const int count : {run.layout.ranks, run.layout.threads, run.layout.gpus})
    row.push_back(std::to_string(count));
  for (const double seconds : {run.seconds, predicted.seconds.value})
    row.push_back(fmt::format("{:.4g}", seconds));
  return row;
}

std::string error_summary(const std::string& name, std::vector<double> errors) {
  for (double& error : errors) error = std::abs(error);
  std::ranges::sort(errors);
  const double median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
  return fmt::format("Error in {}: median {:.1f}%, worst {:.1f}%\n", name, median, errors.back());
}

}  // namespace

std::string accuracy_text(const Model& model, const std::vector<Repeats>& configurations,
                          bool with_counts) {
  const RunRecord& first = configurations[0].undisturbed;
  if (first.kind != model.kind) {
    throw InputError("{} is a run of {}, and the model is of {}", first.path, first.kind,
                     model.kind);
  }
  const Engine& engine = model.engine();
  Table table{engine.sizes};
  table[0].insert(table[0].end(), {"ranks", "threads", "GPUs",
                                   first.simulated ? "simulated seconds" : "seconds", "predicted"});
  std::map<std::string, std::vector<double>, std::greater<>> columns;
  int within_range = 0;
  for (const Repeats& repeats : configurations) {
    const RunRecord& run = repeats.undisturbed;
    const Prediction predicted =
        predict(model, with_counts ? sizes_and_counts_of(run, engine) : sizes_of(run), run.layout);
    within_range +=
        run.seconds >= predicted.seconds.low && run.seconds <= predicted.seconds.high ? 1 : 0;
    table.push_back(figures_of(run, predicted, engine));
    for (const auto& [name, error] : errors_at(run, predicted, engine))
      columns[name].push_back(error);
    for (const auto& column : columns)
      table.back().push_back(fmt::format("{:+.1f}%", column.second.back()));
  }
  std::string summary;
  for (const auto& [name, errors] : columns) {
    table[0].push_back(name);
    summary += error_summary(name, errors);
  }
  return fmt::format("{}{}Within the predicted range of time: {} of {}\n", aligned(table), summary,
                     within_range, configurations.size());
}

}  // namespace tercet::model
