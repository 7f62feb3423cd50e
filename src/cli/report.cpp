#include "cli/report.hpp"

#include <nlohmann/json.hpp>

#include "core/machine.hpp"
#include "core/stage_ledger.hpp"
#include "mpi/launch.hpp"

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

Json figures_of_rank(const Communicator& ranks) {
  Json main_thread = Json::object();
  for (const auto& [stage, own] : main_thread_totals()) {
    main_thread[stage] = {{"seconds", own.seconds}, {"calls", own.calls}};
  }
  Json gpus = Json::object();
  for (const auto& [card, busy] : stage_ledger().busy_seconds()) {
    gpus[card] = {{"seconds_busy", busy}, {"seconds_waiting", stage_ledger().now() - busy}};
  }
  return {{"rank", ranks.rank()},
          {"host", host_name()},
          {"vector_target", vector_target()},
          {"stage_seconds", stage_totals()},
          {"main_thread", main_thread},
          {"seconds_waiting_for_ranks", ranks.traffic().seconds_waiting},
          {"seconds_waiting_for_gpus", main_thread_totals()[waiting_for_gpu].seconds},
          {"gpus", gpus},
          {"bytes_sent", ranks.traffic().bytes_sent},
          {"peak_memory_bytes", peak_memory_bytes()}};
}

std::string trace_events(int rank) {
  constexpr double microseconds = 1e6;
  std::string events = fmt::format(
      R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":"rank {0}"}}}})", rank);
  for (const auto& [line, name] : stage_ledger().stream_names()) {
    events += fmt::format(
        ",\n"
        R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
        rank, line, json_text(name));
  }
  for (const StageSpan& span : stage_spans()) {
    events += fmt::format(
        ",\n"
        R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
        span.stage, rank, span.thread, span.start * microseconds, span.seconds * microseconds);
  }
  return events;
}

}  // namespace

std::string report_text(const Report& report, const std::string& command, double seconds,
                        Communicator& ranks) {
  Json of_ranks = Json::array();
  for (const std::string& text : ranks.gather(json_text(figures_of_rank(ranks)))) {
    of_ranks.push_back(Json::parse(text));
  }
  const Json json = {{"format", report_format},
                     {"version", TERCET_VERSION},
                     {"command", command},
                     {"seconds", seconds},
                     {"simulated", is_simulated()},
                     {"settings", json_of(report.settings)},
                     {"problem", json_of(report.problem)},
                     {"result", json_of(report.result)},
                     {"ranks", of_ranks}};
  return json_text(json, 2) + '\n';
}

void write_trace(const std::function<void(std::string_view)>& write, Communicator& ranks) {
  constexpr int tag = 31003;
  std::string events = trace_events(ranks.rank());
  if (!ranks.is_root()) {
    const std::size_t size = events.size();
    ranks.send(std::span(&size, 1), 0, tag);
    return ranks.send(std::span(events), 0, tag);
  }
  write("{\"traceEvents\":[\n");
  write(events);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    std::size_t size = 0;
    ranks.receive(std::span(&size, 1), rank, tag);
    events.resize(size);
    ranks.receive(std::span(events), rank, tag);
    write(",\n");
    write(events);
  }
  write("\n]}\n");
}

}  // namespace tercet::cli
