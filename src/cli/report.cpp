#include "cli/report.hpp"

#include <nlohmann/json.hpp>

#include "core/machine.hpp"
#include "core/stage_timer.hpp"

namespace tercet::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

/// File names need not be UTF-8, which JSON must be.
std::string json_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const Report::Section& section) {
  Json json = Json::object();
  for (const auto& entry : section) {
    std::visit([&](const auto& value) { json[entry.first] = value; }, entry.second);
  }
  return json;
}

/// Joins the arrays of all ranks on the first.
Json gather_arrays(const Json& mine, Communicator& ranks) {
  Json all = Json::array();
  for (const std::string& text : ranks.gather(json_text(mine))) {
    for (Json& element : Json::parse(text)) all.push_back(std::move(element));
  }
  return all;
}

Json figures_of_rank(const Communicator& ranks) {
  return {{"rank", ranks.rank()},
          {"host", host_name()},
          {"vector_target", vector_target()},
          {"stage_seconds", stage_totals()},
          {"seconds_waiting_for_ranks", ranks.traffic().seconds_waiting},
          {"bytes_sent", ranks.traffic().bytes_sent},
          {"peak_memory_bytes", peak_memory_bytes()}};
}

}  // namespace

std::string report_text(const Report& report, const std::string& command, double seconds,
                        Communicator& ranks) {
  const Json json = {{"format", report_format},
                     {"version", TERCET_VERSION},
                     {"command", command},
                     {"seconds", seconds},
                     {"settings", json_of(report.settings)},
                     {"problem", json_of(report.problem)},
                     {"result", json_of(report.result)},
                     {"ranks", gather_arrays(Json::array({figures_of_rank(ranks)}), ranks)}};
  return json_text(json, 2) + '\n';
}

std::string trace_text(Communicator& ranks) {
  constexpr double microseconds = 1e6;
  Json events = Json::array();
  events.push_back({{"ph", "M"},
                    {"name", "process_name"},
                    {"pid", ranks.rank()},
                    {"args", {{"name", "rank " + std::to_string(ranks.rank())}}}});
  for (const StageSpan& span : stage_spans()) {
    events.push_back({{"ph", "X"},
                      {"name", span.stage},
                      {"pid", ranks.rank()},
                      {"tid", span.thread},
                      {"ts", span.start * microseconds},
                      {"dur", span.seconds * microseconds}});
  }
  return json_text({{"traceEvents", gather_arrays(events, ranks)}}) + '\n';
}

}  // namespace tercet::cli
