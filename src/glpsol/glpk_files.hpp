#pragma once

#include "core/output.hpp"
#include "lp/problem.hpp"
#include "lp/solution.hpp"

/// The three files that callers of glpsol read back.
namespace tercet::glpsol {

/// glpsol's --output: a table for people, which PuLP reads by line position.
void write_printable(const lp::Problem& problem, const lp::Solution& solution, OutputFile& file);

/// glpsol's --write. `infeasible_code` is the primal status letter of an infeasible model.
void write_raw(const lp::Problem& problem, const lp::Solution& solution, char infeasible_code,
               OutputFile& file);

/// glpsol's --wglp: the model in GLPK's own format, from which Pyomo takes the names.
void write_glp(const lp::Problem& problem, OutputFile& file);

}  // namespace tercet::glpsol
