#pragma once

#include <string>
#include <string_view>

#include "core/deadline.hpp"
#include "lp/problem.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

/// What a reader may use. Each rank parses a share of an MPS file's columns and keeps only those.
struct Readers {
  Communicator& ranks;
  int threads = 1;
  Deadline deadline = {};
};

/// Collective. Reads MPS, fixed or free, or CPLEX LP, told apart by content and plain or
/// compressed. Throws an AgreedError: bad input, or `stopped` once the deadline has passed.
Problem read_problem(const std::string& path, const Readers& readers);

/// The same for a text that every rank has; messages call it `name`.
Problem parse_problem(std::string_view text, const std::string& name, const Readers& readers);

}  // namespace tercet::lp
