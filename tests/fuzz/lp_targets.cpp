#include <algorithm>
#include <cmath>
#include <set>

#include "fuzz/targets.hpp"
#include "lp/files/basis_file.hpp"
#include "lp/read/read_problem.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::fuzz {
namespace {

lp::Problem parsed(std::string_view text) {
  return lp::parse_problem(text, "model", {*one_rank()});
}

void check_column(const lp::SparseView& column, lp::Index rows) {
  require(std::ssize(std::set(column.index.begin(), column.index.end())) == column.size(),
          "a column holds no row twice");
  for (lp::Index k = 0; k < column.size(); ++k) {
    require(column.index[k] >= 0 && column.index[k] < rows, "an entry lies in a row");
    require(std::isfinite(column.value[k]) && column.value[k] != 0, "entries are finite, not 0");
  }
}

void check_bounds(std::span<const double> lower, std::span<const double> upper, lp::Index count) {
  require(std::ssize(lower) == count && std::ssize(upper) == count, "every line has bounds");
  for (lp::Index k = 0; k < count; ++k) {
    require(!std::isnan(lower[k]) && !std::isnan(upper[k]), "bounds are numbers");
  }
}

void check_problem(const lp::Problem& problem) {
  const lp::Model& model = problem.model;
  require(problem.row_names.size() == model.rows(), "every row has a name");
  require(problem.column_names.size() == model.columns(), "every column has a name");
  require(std::ssize(model.cost) == model.columns(), "every column has a cost");
  require(std::isfinite(model.offset), "the objective's constant is finite");
  check_bounds(model.column_lower, model.column_upper, model.columns());
  check_bounds(model.row_lower, model.row_upper, model.rows());
  for (lp::Index j = 0; j < model.columns(); ++j) {
    require(std::isfinite(model.cost[j]), "costs are finite");
    check_column(model.matrix.column(j), model.rows());
  }
  for (const lp::Index j : problem.integer_columns) {
    require(j >= 0 && j < model.columns(), "an integer column is a column");
  }
}

}  // namespace

void read_model(std::string_view bytes) {
  allowing_refusal("model", [&] { check_problem(parsed(bytes)); });
}

void read_basis(std::string_view bytes) {
  static const lp::Problem model =
      parsed("Min\n x + y + a_long_name\nst\n r: x + y >= 1\n s: y - a_long_name = 2\nEnd\n");
  const MemoryFile file(bytes);
  allowing_refusal(file.path(), [&] {
    lp::Problem problem = model;
    const lp::Basis basis = lp::read_basis(file.path(), problem);
    require(basis.columns.size() == 3 && basis.rows.size() == 2, "a basis fits its model");
  });
}

}  // namespace tercet::fuzz
