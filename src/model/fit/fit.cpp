#include <algorithm>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"
#include "model/fit/model.hpp"
#include "model/fit/regression.hpp"

namespace tercet::model {
namespace {

using Runs = std::vector<RunRecord>;
using Evaluation = double (Term::*)(const Situation&) const;

struct Observation {
  double value;
  double scale = value;  // what its error is measured against
};

Formula fit_formula(const Formula& candidates, Evaluation evaluate, const Runs& runs,
                    const Model& model,
                    const std::function<Observation(const RunRecord&)>& observe) {
  std::vector<Column> columns(candidates.size());
  Column observed;
  Column scales;
  for (const RunRecord& run : runs) {
    const Situation situation{model.engine(), run.quantities, run.layout, model.machine};
    for (std::size_t j = 0; j < candidates.size(); ++j) {
      columns[j].push_back((candidates[j].*evaluate)(situation));
    }
    const Observation observation = observe(run);
    observed.push_back(observation.value);
    scales.push_back(observation.scale);
  }
  Formula formula;
  for (const ChosenTerm& chosen : choose_terms(std::move(columns), observed, scales)) {
    formula.emplace_back(candidates[chosen.candidate]).coefficient = chosen.coefficient;
  }
  return formula;
}

/// Errors are relative, but not to values far below the mean, as some counts can be zero.
Formula fit_count(const Dependence& count, const Runs& runs, const Model& model) {
  double mean = 0;
  for (const RunRecord& run : runs) mean += value_of(run.quantities, count.name) / runs.size();
  return fit_formula(count_candidates(count), &Term::amount, runs, model,
                     [&](const RunRecord& run) {
                       const double value = value_of(run.quantities, count.name);
                       return Observation{value, std::max(value, mean / 10) + 1};
                     });
}

/// A small stage's error counts against the run's time, lest its noise be taken for terms.
Formula fit_stage(const std::string& stage, Quantities RunRecord::*times, const Runs& runs,
                  const Model& model) {
  return fit_formula(stage_candidates(model.engine(), stage), &Term::seconds, runs, model,
                     [&](const RunRecord& run) {
                       const double seconds = value_of(run.*times, stage);
                       return Observation{seconds, seconds + run.seconds / 4};
                     });
}

Formulas fit_stages(const Runs& runs, const Model& model) {
  Formulas formulas;
  for (const RunRecord& run : runs) {
    for (const auto& stage : run.stages) formulas[stage.first];
  }
  for (auto& [stage, formula] : formulas)
    formula = fit_stage(stage, &RunRecord::stages, runs, model);
  std::erase_if(formulas, [](const auto& stage) { return stage.second.empty(); });
  return formulas;
}

RunRecord with_device_stages_joined(RunRecord run, const Engine& engine) {
  std::vector<std::string> names = engine.device_stages;
  names.emplace_back(waiting_for_gpu);
  for (const std::string& name : names) {
    run.stages[device_stage] += value_of(run.stages, name);
    run.stages.erase(name);
  }
  return run;
}

Model fit_formulas(const Runs& runs, const Machine& machine) {
  Model model;
  model.command = runs[0].command;
  model.kind = runs[0].kind;
  model.simulated = runs[0].simulated;
  model.machine = machine;
  const Engine& engine = model.engine();
  for (const Dependence& count : engine.counts) {
    model.counts[count.name] = fit_count(count, runs, model);
  }
  Runs on_cpus;
  Runs on_gpus;
  for (const RunRecord& run : runs) {
    run.layout.gpus == 0 ? on_cpus.push_back(run)
                         : on_gpus.push_back(with_device_stages_joined(run, engine));
  }
  model.cpu_stages = fit_stages(on_cpus, model);
  model.gpu_stages = fit_stages(on_gpus, model);
  model.overlapped = fit_stage(engine.overlapped_stage, &RunRecord::background, runs, model);
  model.memory = fit_formula(memory_candidates(engine), &Term::amount, runs, model,
                             [](const RunRecord& run) { return Observation{run.memory_bytes}; });
  return model;
}

double error_of(const Estimate& estimate, double measured) {
  return std::max(estimate.value, measured) /
             std::max(std::min(estimate.value, measured), 1e-3 * measured) -
         1;
}

double ninth_decile(std::vector<double> errors) {
  std::ranges::sort(errors);
  return errors[errors.size() * 9 / 10];
}

/// Fits again without each tenth of the runs, choice of terms included, and predicts that tenth.
Errors cross_validate(const Runs& runs, const Machine& machine) {
  const std::size_t folds = std::min<std::size_t>(runs.size(), 11);  // a prime cuts across a grid
  std::vector<double> seconds, from_fewer_sizes, memory;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    Runs kept, left_out;
    for (std::size_t i = 0; i < runs.size(); ++i)
      (i % folds == fold ? left_out : kept).push_back(runs[i]);
    const Model model = fit_formulas(kept, machine);
    for (const RunRecord& run : left_out) {
      if ((run.layout.gpus == 0 ? model.cpu_stages : model.gpu_stages).empty()) continue;
      Quantities sizes = sizes_of(run);
      const Prediction prediction = predict(model, sizes, run.layout);
      seconds.push_back(error_of(prediction.seconds, run.seconds));
      memory.push_back(error_of(prediction.memory_bytes, run.memory_bytes));
      for (const std::string& name : model.engine().more_sizes) sizes.erase(name);
      from_fewer_sizes.push_back(error_of(predict(model, sizes, run.layout).seconds, run.seconds));
    }
  }
  return {ninth_decile(seconds), ninth_decile(from_fewer_sizes), ninth_decile(memory)};
}

}  // namespace

std::vector<Repeats> configurations_of(const std::vector<RunRecord>& runs) {
  const auto described = [](const RunRecord& run) {
    return fmt::format("{} is of {}{}", run.path, run.simulated ? "simulated " : "", run.kind);
  };
  std::map<std::pair<Quantities, Layout>, Runs> groups;
  for (const RunRecord& run : runs) {
    if (run.kind != runs[0].kind || run.simulated != runs[0].simulated) {
      throw InputError("a model is of one kind of run, but {} and {}", described(runs[0]),
                       described(run));
    }
    Quantities sizes;
    try {
      for (const std::string& name : engine_of(run.command).sizes) {
        sizes[name] = value_of(run.quantities, name);
        if (sizes[name] < 1) throw InputError("that run had no {}", name);
      }
    } catch (const InputError& error) {
      throw InputError("{}: {}", run.path, error.what());
    }
    groups[{sizes, run.layout}].push_back(run);
  }
  std::vector<Repeats> configurations;
  configurations.reserve(groups.size());
  for (auto& group : groups) configurations.emplace_back(std::move(group.second));
  return configurations;
}

Model fit(const std::vector<Repeats>& configurations, const Machine& machine) {
  constexpr std::size_t fewest = 3, most = 1000;
  if (configurations.size() < fewest || configurations.size() > most) {
    throw InputError("a fit takes runs of {} to {} different sizes or layouts, not {}", fewest,
                     most, configurations.size());
  }
  Runs runs;
  std::vector<double> slowdowns;
  for (const Repeats& repeats : configurations) {
    runs.push_back(repeats.undisturbed);
    slowdowns.push_back(repeats.most_seconds / repeats.undisturbed.seconds - 1);
  }
  Model model = fit_formulas(runs, machine);
  model.errors = cross_validate(runs, machine);
  model.errors.slowdown = ninth_decile(slowdowns);
  for (const RunRecord& run : runs) {
    for (const auto& [name, value] : coordinates_of(sizes_of(run), run.layout)) {
      Extent& extent = model.extents.try_emplace(name, Extent{value, value}).first->second;
      extent = {std::min(extent.least, value), std::max(extent.most, value)};
    }
  }
  return model;
}

}  // namespace tercet::model
