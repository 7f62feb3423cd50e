#include "model/fit/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"
#include "model/table.hpp"

namespace tercet::model {
namespace {

/// One column of relative errors.
class ErrorColumn {
 public:
  std::string add(double predicted, double measured) {
    const double error = 100 * (predicted / std::max(measured, 1e-12) - 1);
    sizes_.insert(std::ranges::upper_bound(sizes_, std::abs(error)), std::abs(error));
    return fmt::format("{:+.1f}%", error);
  }

  std::string summary(const char* name) const {
    const double median = (sizes_[(sizes_.size() - 1) / 2] + sizes_[sizes_.size() / 2]) / 2;
    return fmt::format("Error in {}: median {:.1f}%, worst {:.1f}%\n", name, median, sizes_.back());
  }

 private:
  std::vector<double> sizes_;  // sorted
};

/// An LP's iterations are what a GPU would take over, with the collectives among them.
double iteration_seconds(const Quantities& stages, const Engine& engine) {
  double seconds =
      value_of(stages, "MPI") + value_of(stages, device_stage) + value_of(stages, waiting_for_gpu);
  for (const std::string& name : engine.device_stages) seconds += value_of(stages, name);
  return seconds;
}

}  // namespace

std::string accuracy_text(const Model& model, const std::vector<Repeats>& configurations) {
  const RunRecord& first = configurations[0].fastest;
  if (first.kind != model.kind) {
    throw InputError("{} is a run of {}, and the model is of {}", first.path, first.kind,
                     model.kind);
  }
  const Engine& engine = model.engine();
  const bool iterates = first.command == "lp";
  Table table{engine.sizes};
  table[0].insert(table[0].end(),
                  {"ranks", "threads", "GPUs", first.simulated ? "simulated seconds" : "seconds",
                   "predicted", "error", "memory error"});
  if (iterates) table[0].emplace_back("iteration error");
  ErrorColumn time, memory, iteration;
  int within_range = 0;
  for (const Repeats& repeats : configurations) {
    const RunRecord& run = repeats.fastest;
    const Prediction predicted = predict(model, sizes_of(run), run.layout);
    within_range +=
        run.seconds >= predicted.seconds.low && run.seconds <= predicted.seconds.high ? 1 : 0;
    std::vector<std::string>& row = table.emplace_back();
    for (const std::string& name : engine.sizes)
      row.push_back(fmt::format("{:.0f}", run.quantities.at(name)));
    for (const int count : {run.layout.ranks, run.layout.threads, run.layout.gpus})
      row.push_back(std::to_string(count));
    for (const double seconds : {run.seconds, predicted.seconds.value})
      row.push_back(fmt::format("{:.4g}", seconds));
    row.push_back(time.add(predicted.seconds.value, run.seconds));
    row.push_back(memory.add(predicted.memory_bytes.value, run.memory_bytes));
    if (!iterates) continue;
    Quantities stages;
    for (const StageTime& stage : predicted.stages) stages[stage.name] = stage.seconds;
    row.push_back(
        iteration.add(iteration_seconds(stages, engine), iteration_seconds(run.stages, engine)));
  }
  return aligned(table) + time.summary("time") +
         (iterates ? iteration.summary("time an iteration") : "") + memory.summary("memory") +
         fmt::format("Within the predicted range of time: {} of {}\n", within_range,
                     configurations.size());
}

}  // namespace tercet::model
