#include "model/run_record.hpp"

#include <algorithm>
#include <filesystem>

#include "model/json_file.hpp"

namespace tercet::model {
namespace {

namespace fs = std::filesystem;

Layout layout_in(const Json& settings) {
  const auto count = [&](const char* key, int least) {
    if (!settings.contains(key)) return least;
    return static_cast<int>(std::min(amount_at(settings, key, least), 1e9));
  };
  return {count("ranks", 1), count("threads", 1), count("gpus", 0), count("nodes", 1)};
}

std::string kind_in(const Json& report) {
  std::string kind = report.at("command");
  if (report.at("settings").contains("mode")) {
    kind += fmt::format(" {}", report["settings"]["mode"].get<std::string>());
  }
  if (report.at("result").value("method", "").starts_with("dense")) kind += " dense";
  if (report.at("result").contains("residual_ratio")) kind += " checked";
  return kind;
}

void read_stages(const Json& rank, RunRecord& run) {
  const Json& main_thread = rank.at("main_thread");
  double rest = run.seconds;
  for (const auto& [name, stage] : main_thread.items()) {
    const double seconds = std::max(0.0, amount_at(stage, "seconds", -1e-6));
    run.stages[name.starts_with("MPI") ? "MPI" : name] += seconds;
    rest -= seconds;
  }
  run.stages["other"] = std::max(0.0, rest);
  const Json& all_threads = rank.at("stage_seconds");
  for (const auto& stage : all_threads.items()) {
    if (main_thread.contains(stage.key())) continue;
    run.background[stage.key()] = amount_at(all_threads, stage.key().c_str());
  }
}

std::vector<std::string> reports_in(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return {path};
  std::vector<std::string> reports;
  const bool is_study = fs::exists(path / "study.json", ignored);
  for (const auto& entry : fs::directory_iterator(is_study ? path / "runs" : path, ignored)) {
    if (entry.path().extension() == ".json") reports.push_back(entry.path());
  }
  if (reports.empty()) throw InputError("{}: holds no run reports", path.string());
  std::ranges::sort(reports);
  return reports;
}

RunRecord with_mean_times(std::span<const RunRecord> runs) {
  const auto count = static_cast<double>(runs.size());
  RunRecord mean = runs.front();
  mean.seconds = 0;
  mean.stages = mean.background = {};
  for (const RunRecord& run : runs) {
    mean.seconds += run.seconds / count;
    for (const auto times : {&RunRecord::stages, &RunRecord::background}) {
      for (const auto& [name, seconds] : run.*times) (mean.*times)[name] += seconds / count;
    }
  }
  return mean;
}

}  // namespace

double value_of(const Quantities& quantities, const std::string& name) {
  const auto found = quantities.find(name);
  return found == quantities.end() ? 0 : found->second;
}

RunRecord read_report(const std::string& path) {
  return read_json(path, "run report", [&](const Json& report) {
    RunRecord run;
    run.path = path;
    run.command = report.at("command");
    run.kind = kind_in(report);
    run.layout = layout_in(report.at("settings"));
    run.seconds = amount_at(report, "seconds", 1e-12);
    run.simulated = report.value("simulated", false);
    run.whole = report["settings"].value("whole_run", true);
    for (const char* section : {"problem", "result"}) {
      for (const auto& [name, value] : report.at(section).items()) {
        if (value.is_number() && value >= 0 && value <= 1e30) run.quantities[name] = value;
      }
    }
    read_stages(report.at("ranks").at(0), run);
    for (const Json& rank : report["ranks"]) {
      run.memory_bytes = std::max(run.memory_bytes, amount_at(rank, "peak_memory_bytes", 1));
    }
    return run;
  });
}

std::vector<RunRecord> read_reports(std::span<const std::string> paths) {
  std::vector<RunRecord> runs;
  for (const std::string& path : paths) {
    for (const std::string& report : reports_in(path)) {
      runs.push_back(read_report(report));
      if (runs.back().whole) continue;
      throw InputError("{}: that run was stopped or resumed, so its time is not the whole", report);
    }
  }
  return runs;
}

Repeats::Repeats(std::vector<RunRecord> runs) : count(runs.size()) {
  std::ranges::sort(runs, {}, &RunRecord::seconds);
  median = runs[(count - 1) / 2];
  undisturbed = with_mean_times(std::span(runs).first((count + 1) / 2));
  least_seconds = runs.front().seconds;
  most_seconds = runs.back().seconds;
}

}  // namespace tercet::model
