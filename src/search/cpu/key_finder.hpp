#pragma once

#include <cstddef>

#include "search/seeds/query_seeds.hpp"

namespace tercet::search {

struct KeyedSeed {
  std::uint32_t key;
  std::uint8_t offset;
  std::int8_t least_flank_score;
};

/// for_each_key() at the positions of `protein` from `first` to `end`, at most 64 apart, that the
/// rule's stride picks. Offsets count from `first`. Reads up to 64 + `seed_reach` residues from
/// `first`, and returns the number of seeds.
std::size_t find_keys(const SeedRule& rule, const Residue* protein, int first, int end,
                      KeyedSeed* seeds);

}  // namespace tercet::search
