#pragma once

#include <string_view>

#include "core/error.hpp"
#include "lp/read/read_problem.hpp"

/// The two readers. A SyntaxError is the same on every rank.
namespace tercet::lp::read {

/// Collective.
Problem read_mps(std::string_view text, const Readers& readers);
/// Each rank reads all of it.
Problem read_lp(std::string_view text, const Deadline& deadline);

inline Stopped stopped_reading() { return Stopped("stopped while reading the model"); }

}  // namespace tercet::lp::read
