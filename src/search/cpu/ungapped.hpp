#pragma once

#include <cstdint>
#include <span>

#include "search/extension/windows.hpp"

namespace tercet::search {

/// ungapped_scores() reads this many residues past each window at most.
inline constexpr int ungapped_overread = 15;

/// ungapped_score() for the window at each of `starts` in `residues`, up to `saturated_score`.
void ungapped_scores(const Scoring& scoring, const QueryRows& rows, const Residue* residues,
                     std::span<const std::uint32_t> starts, std::uint8_t* scores);

}  // namespace tercet::search
