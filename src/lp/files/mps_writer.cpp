#include "lp/files/mps_writer.hpp"

#include <fmt/compile.h>

#include "lp/interval.hpp"

namespace tercet::lp {
namespace {

char row_type(Interval bounds) {
  if (bounds.is_free()) return 'N';
  if (bounds.is_point()) return 'E';
  return bounds.has_upper() ? 'L' : 'G';
}

/// Short names and numbers fall in the fields of fixed MPS, which some readers insist on.
void write_record(OutputFile& file, std::string_view code, std::string_view first,
                  std::string_view second, double number) {
  std::array<char, 96> line{};
  const char* const end = fmt::format_to(line.data(), FMT_COMPILE(" {:2} {:8}  {:8}  {}\n"), code,
                                         first, second, number);
  file.write(std::string_view(line.data(), end));
}

void write_column_bounds(OutputFile& file, std::string_view name, Interval bounds) {
  if (bounds.is_point()) return write_record(file, "FX", "BOUND", name, bounds.lower);
  if (!bounds.has_lower()) {
    file.write(fmt::format(" {} BOUND     {}\n", bounds.is_free() ? "FR" : "MI", name));
  } else if (bounds.lower != 0) {
    write_record(file, "LO", "BOUND", name, bounds.lower);
  }
  if (bounds.has_upper()) write_record(file, "UP", "BOUND", name, bounds.upper);
}

void write_row_bounds(const Model& model, const std::vector<std::string>& rows, OutputFile& file) {
  file.write("RHS\n");
  if (model.offset != 0) write_record(file, "", "RHS", "COST", -model.offset);
  for (Index i = 0; i < model.rows(); ++i) {
    const Interval bounds = row_bounds(model, i);
    if (bounds.is_free()) continue;
    write_record(file, "", "RHS", rows[i], bounds.has_upper() ? bounds.upper : bounds.lower);
  }
  file.write("RANGES\n");
  for (Index i = 0; i < model.rows(); ++i) {
    const double width = model.row_upper[i] - model.row_lower[i];
    if (width > 0 && width < infinity) write_record(file, "", "RANGE", rows[i], width);
  }
}

}  // namespace

void write_mps(const Model& model, OutputFile& file) {
  const auto column_name = [](Index j) { return fmt::format("X{}", j + 1); };
  std::vector<std::string> rows;
  file.write("NAME          TERCET\nROWS\n N  COST\n");
  for (Index i = 0; i < model.rows(); ++i) {
    rows.push_back(fmt::format("R{}", i + 1));
    file.write(fmt::format(" {}  {}\n", row_type(row_bounds(model, i)), rows.back()));
  }
  file.write("COLUMNS\n");
  for (Index j = 0; j < model.columns(); ++j) {
    const std::string name = column_name(j);
    const SparseView column = model.matrix.column(j);
    write_record(file, "", name, "COST", model.cost[j]);
    for (Index k = 0; k < column.size(); ++k) {
      write_record(file, "", name, rows[column.index[k]], column.value[k]);
    }
  }
  write_row_bounds(model, rows, file);
  file.write("BOUNDS\n");
  for (Index j = 0; j < model.columns(); ++j) {
    write_column_bounds(file, column_name(j), column_bounds(model, j));
  }
  file.write("ENDATA\n");
}

}  // namespace tercet::lp
