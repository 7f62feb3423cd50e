#pragma once

#include <string>

#include "core/output.hpp"
#include "lp/problem.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// The MPS basis format. It lists what differs from the basis of all rows, with every column at
/// its lower bound.
void write_basis(const Problem& problem, const Basis& basis, OutputFile& file);

/// The file may come from an earlier form of the model: names that are gone are passed over, with
/// a note in `problem`, and the simplex completes the basis.
Basis read_basis(const std::string& path, Problem& problem);

}  // namespace tercet::lp
