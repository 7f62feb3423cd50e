#include "model/study/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "model/engines.hpp"
#include "model/study/runner.hpp"

namespace tercet::model {
namespace {

double speed_of(const Result& result, const Study& study) {
  const RunRecord& run = result.runs.median;
  const Engine& engine = engine_of(run.command);
  const double work = study.weak ? engine.work(engine.main_work).amount(run.quantities) : 1;
  return std::max(work, 1.0) / run.seconds;
}

/// A heading that no spreadsheet takes for a formula, or splits.
std::string stage_heading(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return "seconds_in_" + name;
}

}  // namespace

Results::Results(const Study& study)
    : counts_gpus(study.gpus.size() > 1 && study.ranks.size() == 1 && study.threads.size() == 1),
      simulated(study.on == "simulated") {
  for (const Point& point : study.points()) {
    std::vector<RunRecord> runs;
    for (int repeat = 1; repeat <= study.repeats; ++repeat) {
      if (auto run = finished_run(study, point, repeat)) runs.push_back(std::move(*run));
    }
    if (runs.empty()) continue;
    rows.push_back({point, Repeats(std::move(runs)), counts_gpus ? point.gpus : point.cores()});
  }
  for (Result& row : rows) {
    const auto same_size = [&](const Result& other) {
      return other.point.base_size == row.point.base_size;
    };
    const double speed = speed_of(row, study);
    row.speed_up = speed / speed_of(*std::ranges::find_if(rows, same_size), study);
    if (row.units == 0) continue;
    const Result& first = *std::ranges::find_if(rows, [&](const Result& other) {
      return same_size(other) &&
             (counts_gpus ? other.units > 0 : other.point.gpus == row.point.gpus);
    });
    row.efficiency = speed / row.units / (speed_of(first, study) / first.units);
  }
}

std::vector<std::string> Results::main_stages() const {
  constexpr std::size_t most = 7;
  constexpr double least_share = 0.02;
  Quantities largest_share;
  for (const Result& row : rows) {
    for (const auto& [name, seconds] : row.runs.median.stages) {
      const double share = seconds / row.runs.median.seconds;
      if (name == "other" || share < least_share) continue;
      largest_share[name] = std::max(largest_share[name], share);
    }
  }
  std::vector<std::string> names;
  for (const auto& stage : largest_share) names.push_back(stage.first);
  std::ranges::stable_sort(names, std::greater{},
                           [&](const auto& name) { return largest_share[name]; });
  names.resize(std::min(names.size(), most));
  names.emplace_back("other");
  return names;
}

Table table_of(const Results& results) {
  Table table{{"size", "ranks", "threads", "GPUs", "runs",
               results.simulated ? "simulated seconds" : "seconds", "least", "most", "speed-up",
               "efficiency", "memory a rank"}};
  const auto number = [](double value) { return fmt::format("{:.4g}", value); };
  for (const Result& row : results.rows) {
    table.push_back({row.point.size > 0 ? std::to_string(row.point.size) : "-",
                     std::to_string(row.point.ranks), std::to_string(row.point.threads),
                     std::to_string(row.point.gpus), std::to_string(row.runs.count),
                     number(row.runs.median.seconds), number(row.runs.least_seconds),
                     number(row.runs.most_seconds), fmt::format("{:.2f}", row.speed_up),
                     row.efficiency ? fmt::format("{:.0f}%", 100 * *row.efficiency) : "-",
                     format_bytes(row.runs.median.memory_bytes)});
  }
  return table;
}

std::string csv_of(const Results& results) {
  std::set<std::string> stages;
  for (const Result& row : results.rows) {
    for (const auto& stage : row.runs.median.stages) stages.insert(stage.first);
  }
  std::string text =
      "size,ranks,threads,gpus,nodes,simulated,runs,seconds,least_seconds,most_seconds,speed_up,"
      "efficiency,peak_memory_bytes";
  for (const std::string& stage : stages) text += ',' + stage_heading(stage);
  for (const Result& row : results.rows) {
    const RunRecord& run = row.runs.median;
    text += fmt::format("\n{},{},{},{},{},{},{},{},{},{},{},{},{:.0f}", row.point.size,
                        row.point.ranks, row.point.threads, row.point.gpus, run.layout.nodes,
                        run.simulated, row.runs.count, run.seconds, row.runs.least_seconds,
                        row.runs.most_seconds, row.speed_up,
                        row.efficiency ? fmt::to_string(*row.efficiency) : "", run.memory_bytes);
    for (const std::string& stage : stages) text += fmt::format(",{}", value_of(run.stages, stage));
  }
  return text + '\n';
}

}  // namespace tercet::model
