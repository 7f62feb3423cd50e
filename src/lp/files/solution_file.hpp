#pragma once

#include <string_view>

#include "core/output.hpp"
#include "lp/answer/ranging.hpp"
#include "lp/solve.hpp"

namespace tercet::lp {

enum class SolutionFormat : std::uint8_t { text, json };

/// "optimal", "infeasible", "unbounded" or "time limit".
std::string_view status_name(Status status);

/// Writes the answer by name and in the problem's own sense, as docs/lp-files.md describes.
void write_solution(const Problem& problem, const Answer& answer,
                    const std::optional<Ranges>& ranges, SolutionFormat format, OutputFile& file);

}  // namespace tercet::lp
