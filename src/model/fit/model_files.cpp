#include "model/fit/model_files.hpp"

#include "model/json_file.hpp"

namespace tercet::model {
namespace {

constexpr double least_rate = 1e-12;

Json stored(const Machine& machine) {
  Json json = {{"cores", machine.cores}};
  for (std::size_t i = 0; i < machine.rates.size(); ++i) {
    json[name_of(static_cast<Resource>(i))] = {{"alone", machine.rates[i].alone},
                                               {"loaded", machine.rates[i].loaded}};
  }
  if (!machine.network) return json;
  json["network"] = {{"latency", machine.network->latency},
                     {"bandwidth", machine.network->bandwidth}};
  return json;
}

Machine machine_in(const Json& json) {
  Machine machine;
  machine.cores = static_cast<int>(std::min(amount_at(json, "cores"), 4096.0));
  for (std::size_t i = 0; i < machine.rates.size(); ++i) {
    const Json& rate = json.at(name_of(static_cast<Resource>(i)));
    machine.rates[i] = {amount_at(rate, "alone", least_rate),
                        amount_at(rate, "loaded", least_rate)};
  }
  if (!json.contains("network")) return machine;
  machine.network = {amount_at(json["network"], "latency", least_rate),
                     amount_at(json["network"], "bandwidth", least_rate)};
  return machine;
}

Json stored(const Formula& formula) {
  Json json = Json::array();
  for (const Term& term : formula) {
    json.push_back({{"coefficient", term.coefficient},
                    {"work", term.work},
                    {"sharing", text_of(term.sharing)}});
    if (term.uses_gpus()) json.back()["worth"] = term.gpu_worth;
    if (term.misses_a_cache()) json.back()["cache"] = term.cache_bytes;
  }
  return json;
}

Formula formula_in(const Json& json, const Engine& engine) {
  Formula formula;
  for (const Json& entry : json) {
    Term term{engine.work(entry.at("work")).name,
              sharing_called(entry.at("sharing").get<std::string>())};
    term.coefficient = amount_at(entry, "coefficient", 1e-100);
    if (term.uses_gpus()) term.gpu_worth = amount_at(entry, "worth", least_rate);
    if (term.misses_a_cache()) {
      if (!engine.work(term.work).footprint) throw InputError("no cache holds {}", term.work);
      term.cache_bytes = amount_at(entry, "cache");
    }
    formula.push_back(term);
  }
  return formula;
}

Json stored(const Formulas& formulas) {
  Json json = Json::object();
  for (const auto& [name, formula] : formulas) json[name] = stored(formula);
  return json;
}

Formulas formulas_in(const Json& json, const Engine& engine) {
  Formulas formulas;
  for (const auto& [name, formula] : json.items()) {
    if (!formula.empty()) formulas[name] = formula_in(formula, engine);
  }
  return formulas;
}

Json stored(const Estimate& estimate) {
  return {{"value", estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

}  // namespace

std::string json_of(const Machine& machine) { return file_text(stored(machine)); }

std::string json_of(const Model& model) {
  Json extents = Json::object();
  for (const auto& [name, extent] : model.extents)
    extents[name] = {{"least", extent.least}, {"most", extent.most}};
  const Json errors = {{"seconds", model.errors.seconds},
                       {"seconds_from_fewer_sizes", model.errors.seconds_from_fewer_sizes},
                       {"memory", model.errors.memory},
                       {"slowdown", model.errors.slowdown}};
  return file_text({{"command", model.command},
                    {"kind", model.kind},
                    {"simulated", model.simulated},
                    {"machine", stored(model.machine)},
                    {"counts", stored(model.counts)},
                    {"cpu_stages", stored(model.cpu_stages)},
                    {"gpu_stages", stored(model.gpu_stages)},
                    {"overlapped", stored(model.overlapped)},
                    {"memory", stored(model.memory)},
                    {"extents", extents},
                    {"errors", errors}});
}

std::string json_of(const Prediction& prediction) {
  Json stages = Json::object();
  for (const StageTime& stage : prediction.stages) stages[stage.name] = stage.seconds;
  return file_text({{"seconds", stored(prediction.seconds)},
                    {"memory_bytes", stored(prediction.memory_bytes)},
                    {"stage_seconds", stages},
                    {"extrapolations", prediction.extrapolations}});
}

Machine read_machine(const std::string& path) {
  return read_json(path, "machine file", machine_in);
}

Model read_model(const std::string& path, const std::string& machine_path) {
  const Model fitted = read_json(path, "model", [](const Json& json) {
    Model model;
    model.cpu_stages = formulas_in(json.at("cpu_stages"), engine_of(json.at("command")));
    model.command = json.at("command");
    model.kind = json.at("kind");
    model.simulated = json.at("simulated");
    model.machine = machine_in(json.at("machine"));
    model.counts = formulas_in(json.at("counts"), model.engine());
    model.gpu_stages = formulas_in(json.at("gpu_stages"), model.engine());
    model.overlapped = formula_in(json.at("overlapped"), model.engine());
    model.memory = formula_in(json.at("memory"), model.engine());
    for (const auto& [name, extent] : json.at("extents").items()) {
      model.extents[name] = {amount_at(extent, "least"), amount_at(extent, "most")};
    }
    const Json& errors = json.at("errors");
    model.errors = {amount_at(errors, "seconds"), amount_at(errors, "seconds_from_fewer_sizes"),
                    amount_at(errors, "memory"), amount_at(errors, "slowdown")};
    return model;
  });
  return machine_path.empty() ? fitted : carried_to(fitted, read_machine(machine_path));
}

}  // namespace tercet::model
