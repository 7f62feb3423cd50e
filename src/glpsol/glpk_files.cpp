#include "glpsol/glpk_files.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>

#include "lp/interval.hpp"

namespace tercet::glpsol {
namespace {

using lp::BasisStatus;
using lp::Index;
using lp::Status;

/// A row or a column, as GLPK lists it.
struct Item {
  Index number;
  std::string name;
  lp::Interval bounds;
  char status = 'b';
  double value = 0;
  double dual = 0;
};

/// All three formats separate fields by blanks.
std::string as_one_word(std::string_view name) {
  std::string word(name);
  std::ranges::replace_if(
      word, [](unsigned char c) { return c <= ' '; }, '_');
  return word;
}

char status_letter(BasisStatus status, lp::Interval bounds) {
  if (status == BasisStatus::basic) return 'b';
  if (bounds.is_point()) return 's';
  if (status == BasisStatus::at_zero) return 'f';
  return status == BasisStatus::at_lower ? 'l' : 'u';
}

/// Calls visit(item) for the rows (kind 'i') or the columns ('j'). Only an optimum has numbers.
template <class Visit>
void for_each_item(char kind, const lp::Problem& problem, const lp::Solution& solution,
                   Visit visit) {
  const bool of_rows = kind == 'i';
  const lp::NameList& names = of_rows ? problem.row_names : problem.column_names;
  for (Index k = 0; k < names.size(); ++k) {
    Item item{k + 1, as_one_word(names[k]),
              of_rows ? row_bounds(problem.model, k) : column_bounds(problem.model, k)};
    BasisStatus status = of_rows ? BasisStatus::basic : nearer_side(item.bounds, 0);
    if (solution.status == Status::optimal) {
      status = (of_rows ? solution.basis.rows : solution.basis.columns)[k];
      item.value = (of_rows ? solution.activities : solution.values)[k] + 0.0;
      const double dual = (of_rows ? solution.row_duals : solution.reduced_costs)[k];
      item.dual = status == BasisStatus::basic ? 0 : problem.in_own_sense(dual);
    }
    item.status = status_letter(status, item.bounds);
    visit(item);
  }
}

double objective_of(const lp::Problem& problem, const lp::Solution& solution) {
  return solution.status == Status::optimal ? problem.in_own_sense(solution.objective) : 0;
}

std::string objective_name(const lp::Problem& problem) {
  return problem.objective_name.empty() ? "obj" : as_one_word(problem.objective_name);
}

/// An unbounded model is UNDEFINED, as in glpsol with its presolver; PuLP fails on anything else.
void write_heading(const lp::Problem& problem, const lp::Solution& solution,
                   std::string_view prefix, OutputFile& file) {
  std::string_view status = solution.status == Status::optimal ? "OPTIMAL" : "UNDEFINED";
  if (solution.status == Status::infeasible) status = "INFEASIBLE (FINAL)";
  file.write(fmt::format(
      "{0}Problem:    {1}\n{0}Rows:       {2}\n{0}Columns:    {3}\n{0}Non-zeros:  {4}\n"
      "{0}Status:     {5}\n{0}Objective:  {6} = {7:.10g} ({8}imum)\n",
      prefix, as_one_word(problem.name), problem.model.rows(), problem.model.columns(),
      problem.entries(), status, objective_name(problem), objective_of(problem, solution),
      problem.sense == lp::Sense::maximise ? "MAX" : "MIN"));
}

std::string printable_line(const Item& item) {
  const auto shown = [](double number) {
    return std::isinf(number) ? "" : fmt::format("{:.6g}", number);
  };
  const bool is_basic = item.status == 'b';
  const std::string status =
      is_basic ? "B" : std::string{'N', static_cast<char>(std::toupper(item.status))};
  // A long name has a line of its own.
  const std::string name =
      item.name.size() > 12 ? fmt::format("{}\n{:19}", item.name, "") : item.name;
  return fmt::format("{:6} {:12} {:2} {:>13} {:>13} {:>13} {:>13}\n", item.number, name, status,
                     shown(item.value), shown(item.bounds.lower),
                     item.bounds.is_point() ? "=" : shown(item.bounds.upper),
                     is_basic ? "" : shown(item.dual));
}

std::string glp_bounds(lp::Interval bounds) {
  if (bounds.is_free()) return "f";
  if (bounds.is_point()) return fmt::format("s {}", bounds.lower);
  if (!bounds.has_upper()) return fmt::format("l {}", bounds.lower);
  if (!bounds.has_lower()) return fmt::format("u {}", bounds.upper);
  return fmt::format("d {} {}", bounds.lower, bounds.upper);
}

}  // namespace

void write_printable(const lp::Problem& problem, const lp::Solution& solution, OutputFile& file) {
  write_heading(problem, solution, "", file);
  for (const char kind : {'i', 'j'}) {
    file.write(fmt::format("\n{:>6} {:12} St {:>13} {:>13} {:>13} {:>13}\n", "No.",
                           kind == 'i' ? "Row name" : "Column name", "Activity", "Lower bound",
                           "Upper bound", "Marginal"));
    file.write(fmt::format("{0:-<6} {0:-<12} -- {0:-<13} {0:-<13} {0:-<13} {0:-<13}\n", ""));
    for_each_item(kind, problem, solution,
                  [&](const Item& item) { file.write(printable_line(item)); });
  }
  file.write("\nEnd of output\n");
}

void write_raw(const lp::Problem& problem, const lp::Solution& solution, char infeasible_code,
               OutputFile& file) {
  write_heading(problem, solution, "c ", file);
  std::string statuses = solution.status == Status::optimal ? "f f" : "u u";
  if (solution.status == Status::infeasible) statuses.front() = infeasible_code;
  if (solution.status == Status::unbounded) statuses.back() = 'n';
  file.write(fmt::format("c\ns bas {} {} {} {}\n", problem.model.rows(), problem.model.columns(),
                         statuses, objective_of(problem, solution)));
  for (const char kind : {'i', 'j'}) {
    for_each_item(kind, problem, solution, [&](const Item& item) {
      file.write(
          fmt::format("{} {} {} {} {}\n", kind, item.number, item.status, item.value, item.dual));
    });
  }
  file.write("e o f\n");
}

void write_glp(const lp::Problem& problem, OutputFile& file) {
  const lp::Model& model = problem.model;
  file.write(fmt::format("p lp {} {} {} {}\nn z {}\n",
                         problem.sense == lp::Sense::maximise ? "max" : "min", model.rows(),
                         model.columns(), problem.entries(), objective_name(problem)));
  for (const char kind : {'i', 'j'}) {
    for_each_item(kind, problem, {}, [&](const Item& item) {
      file.write(fmt::format("{0} {1} {2}\nn {0} {1} {3}\n", kind, item.number,
                             glp_bounds(item.bounds), item.name));
    });
  }
  const auto write_entry = [&](Index row, Index column, double value) {
    if (value != 0) file.write(fmt::format("a {} {} {}\n", row, column, value));
  };
  write_entry(0, 0, problem.in_own_sense(model.offset));
  for (Index j = 0; j < model.columns(); ++j) {
    write_entry(0, j + 1, problem.in_own_sense(model.cost[j]));
    const lp::SparseView column = model.matrix.column(j);
    for (Index k = 0; k < column.size(); ++k)
      write_entry(column.index[k] + 1, j + 1, column.value[k]);
  }
  file.write("e o f\n");
}

}  // namespace tercet::glpsol
