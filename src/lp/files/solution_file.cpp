#include "lp/files/solution_file.hpp"

#include <fmt/format.h>

#include <functional>
#include <nlohmann/json.hpp>

namespace tercet::lp {
namespace {

constexpr int solution_format_version = 1;

/// One number for each row or column.
struct Field {
  std::string_view name;
  std::function<double(Index)> at;
};

/// The columns' or the rows' part of the file; left out if it has no fields.
struct Table {
  std::string_view title;
  const NameList& names;
  std::span<const BasisStatus> statuses = {};
  std::vector<Field> fields = {};

  void add(std::string_view name, const std::vector<double>& numbers) {
    fields.push_back({name, [&numbers](Index k) { return numbers[k] + 0.0; }});
  }

  void add_bound_ranges(const std::vector<Interval>& ranges) {
    fields.push_back({"bound_from", [&ranges](Index k) { return ranges[k].lower + 0.0; }});
    fields.push_back({"bound_to", [&ranges](Index k) { return ranges[k].upper + 0.0; }});
  }

  void add_duals(std::string_view name, const std::vector<double>& duals, const Problem& problem) {
    fields.push_back({name, [&duals, &problem, status = statuses](Index k) {
                        return status[k] == BasisStatus::basic ? 0 : problem.in_own_sense(duals[k]);
                      }});
  }

  void add_cost_ranges(const std::vector<Interval>& ranges, const Problem& problem) {
    const double sign = problem.in_own_sense(1);
    fields.push_back(
        {"cost_from", [&ranges, sign](Index j) { return (sign * ranges[j]).lower + 0.0; }});
    fields.push_back(
        {"cost_to", [&ranges, sign](Index j) { return (sign * ranges[j]).upper + 0.0; }});
  }
};

std::array<Table, 2> tables_of(const Problem& problem, const Solution& solution,
                               const std::optional<Ranges>& ranges) {
  Table columns{"columns", problem.column_names};
  Table rows{"rows", problem.row_names};
  if (solution.status == Status::optimal || solution.status == Status::unbounded) {
    columns.add("value", solution.values);
    rows.add("activity", solution.activities);
  }
  if (solution.status == Status::optimal) {
    columns.statuses = solution.basis.columns;
    rows.statuses = solution.basis.rows;
    columns.add_duals("reduced_cost", solution.reduced_costs, problem);
    rows.add_duals("dual", solution.row_duals, problem);
  }
  if (ranges) {
    columns.add_cost_ranges(ranges->costs, problem);
    columns.add_bound_ranges(ranges->column_bounds);
    rows.add_bound_ranges(ranges->row_bounds);
  }
  if (solution.status == Status::unbounded) columns.add("ray", solution.ray);
  if (solution.status == Status::infeasible && !solution.ray.empty()) rows.add("ray", solution.ray);
  return {std::move(columns), std::move(rows)};
}

std::string_view basis_status_name(BasisStatus status) {
  constexpr std::array<std::string_view, 4> names{"basic", "lower", "upper", "free"};
  return names[static_cast<int>(status)];
}

bool is_plain_text(std::string_view text) {
  return std::ranges::all_of(text,
                             [](char c) { return c > ' ' && c < 127 && c != '"' && c != '\\'; });
}

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  if (is_plain_text(text)) return fmt::format("\"{}\"", text);
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void write_text_table(const Table& table, OutputFile& file) {
  fmt::memory_buffer line;
  const auto out = std::back_inserter(line);
  fmt::format_to(out, "\n{}: {}\n{:<16}", table.title, table.names.size(), "name");
  if (!table.statuses.empty()) fmt::format_to(out, " {:<6}", "status");
  for (const Field& field : table.fields) fmt::format_to(out, " {:>23}", field.name);
  for (Index k = 0; k < table.names.size(); ++k) {
    const std::string_view name = table.names[k];
    const bool is_bare = is_plain_text(name) && name.find_first_of("=+-@") != 0;
    fmt::format_to(out, "\n{:<16}", is_bare ? name : std::string_view(json_string(name)));
    if (!table.statuses.empty())
      fmt::format_to(out, " {:<6}", basis_status_name(table.statuses[k]));
    for (const Field& field : table.fields) fmt::format_to(out, " {:>23}", field.at(k));
    file.write({line.data(), line.size()});
    line.clear();
  }
  line.push_back('\n');
  file.write({line.data(), line.size()});
}

void write_json_table(const Table& table, OutputFile& file) {
  file.write(fmt::format(",\n  \"{}\": [", table.title));
  fmt::memory_buffer line;
  const auto out = std::back_inserter(line);
  for (Index k = 0; k < table.names.size(); ++k) {
    line.clear();
    fmt::format_to(out, "{}\n    {{\"name\": {}", k > 0 ? "," : "", json_string(table.names[k]));
    if (!table.statuses.empty()) {
      fmt::format_to(out, R"(, "status": "{}")", basis_status_name(table.statuses[k]));
    }
    for (const Field& field : table.fields) {
      const double number = field.at(k);
      fmt::format_to(out, ", \"{}\": {}", field.name,
                     std::isinf(number) ? "null" : fmt::to_string(number));
    }
    line.push_back('}');
    file.write({line.data(), line.size()});
  }
  file.write("\n  ]");
}

}  // namespace

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 5> names{"optimal", "infeasible", "unbounded",
                                                  "time limit", "failed"};
  return names[static_cast<int>(status)];
}

void write_solution(const Problem& problem, const Answer& answer,
                    const std::optional<Ranges>& ranges, SolutionFormat format, OutputFile& file) {
  const Solution& solution = answer.solution;
  const bool is_json = format == SolutionFormat::json;
  const auto write_entry = [&](std::string_view key, std::string_view value, bool is_text) {
    file.write(is_json ? fmt::format(",\n  \"{}\": {}", key, is_text ? json_string(value) : value)
                       : fmt::format("{}: {}\n", key, value));
  };
  file.write(is_json ? fmt::format("{{\n  \"format\": {}", solution_format_version)
                     : fmt::format("format: {}\n", solution_format_version));
  write_entry("status", status_name(solution.status), true);
  if (solution.status == Status::optimal) {
    write_entry("sense", problem.sense == Sense::maximise ? "max" : "min", true);
    write_entry("objective", fmt::to_string(problem.in_own_sense(solution.objective)), false);
  }
  if (!answer.crossed_bounds.empty()) write_entry("crossed_bounds", answer.crossed_bounds, true);
  for (const Table& table : tables_of(problem, solution, ranges)) {
    if (!table.fields.empty()) (is_json ? write_json_table : write_text_table)(table, file);
  }
  if (is_json) file.write("\n}\n");
}

}  // namespace tercet::lp
