#pragma once

#include <span>

#include "search/alphabet.hpp"

namespace tercet::search {

inline constexpr int longest_repeat_period = 32;
/// Lower values mask coiled coils and helical repeats, and lose their true hits.
inline constexpr int repeat_score = 48;

/// Keeps seeds out of repeats; they are still aligned.
/// Flags tandem repeats, low-complexity runs among them: each stretch that scores `repeat_score`
/// without gaps against the same protein 1 to 32 residues earlier. The first copy stays unmasked.
/// `longest_repeat_period` residues of padding must come before `protein`.
void mask_repeats(std::span<Residue> protein);

}  // namespace tercet::search
