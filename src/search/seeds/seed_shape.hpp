#pragma once

// What a seed is. The index stores its results, so a change here is a new database format.
//
// A seed covers a window of 20 residues:  . . . . . 1 2 . 3 . . 4 . 5 6 . . . 7 8
// Its key is the digits' residues in a ten-letter alphabet, taken in order until they are as rare
// as 1 in 2^16, so that common and rare words fill buckets of like size. Its flanks are the twelve
// dots, in a sixteen-letter alphabet. A seed's position is that of digit 1.

#include <cstdint>
#include <string_view>

#include "search/alphabet.hpp"

namespace tercet::search {

inline constexpr int longest_key = 8;
inline constexpr int flank_count = 12;
/// A seed reads at most this far beyond either end of its sequence.
inline constexpr int seed_overhang = 12;

TERCET_HOST_DEVICE constexpr int key_offset(int letter) {
  constexpr int offsets[longest_key] = {0, 1, 3, 6, 8, 9, 13, 14};
  return offsets[letter];
}

TERCET_HOST_DEVICE constexpr int flank_offset(int column) {
  constexpr int offsets[flank_count] = {-5, -4, -3, -2, -1, 2, 4, 5, 7, 10, 11, 12};
  return offsets[column];
}

inline constexpr std::string_view key_alphabet = "AST C DNEQ KR FY W G H ILVM P";
inline constexpr int key_groups = 10;
inline constexpr std::string_view flank_alphabet = "A C D EQ FY G H IV KR LM N P S T W";
/// The last stands for every residue that is masked, rare or beyond the sequence.
inline constexpr int flank_groups = 16;

/// Rarities are -log2 of a frequency, in quarter bits.
inline constexpr int key_rarity = 64;
inline constexpr std::uint32_t no_key = ~0U;

/// A key part-way through its letters.
struct KeyPrefix {
  TERCET_HOST_DEVICE bool complete() const { return rarity >= key_rarity; }

  std::uint32_t key = 0;
  int rarity = 0;
};

/// Keys are numbered in dictionary order without a tree: a letter adds the count of keys that
/// its smaller alternatives lead to, which depends only on the rarity so far.
struct SeedShape {
  constexpr SeedShape() {
    for (int code = 0; code < residue_codes; ++code) {
      key_group[code] = group_in(key_alphabet, code, key_groups);
      flank_group[code] = group_in(flank_alphabet, code, flank_groups - 1);
    }
    std::uint32_t keys_from[key_rarity] = {};
    for (int rarity = key_rarity - 1; rarity >= 0; --rarity) {
      for (int group = 0; group < key_groups; ++group) {
        keys_before[rarity][group] = keys_from[rarity];
        const int next = rarity + group_rarity[group];
        keys_from[rarity] += next < key_rarity ? keys_from[next] : 1;
      }
    }
    key_count = keys_from[0];
  }

  TERCET_HOST_DEVICE KeyPrefix extend(KeyPrefix prefix, int group) const {
    return {prefix.key + keys_before[prefix.rarity][group], prefix.rarity + group_rarity[group]};
  }

  TERCET_HOST_DEVICE std::uint32_t key_at(const Residue* seed) const {
    KeyPrefix prefix;
    for (int letter = 0; letter < longest_key && !prefix.complete(); ++letter) {
      const int group = key_group[seed[key_offset(letter)]];
      if (group == key_groups) return no_key;
      prefix = extend(prefix, group);
    }
    return prefix.key;
  }

  /// Four bits a column, the first lowest.
  TERCET_HOST_DEVICE std::uint64_t flanks_at(const Residue* seed) const {
    std::uint64_t flanks = 0;
    for (int column = 0; column < flank_count; ++column) {
      flanks |= std::uint64_t{flank_group[seed[flank_offset(column)]]} << 4 * column;
    }
    return flanks;
  }

  std::uint8_t key_group[residue_codes] = {};  // `key_groups` for a residue that no key may hold
  std::uint8_t flank_group[residue_codes] = {};
  std::uint8_t group_rarity[key_groups] = {9, 26, 9, 13, 15, 26, 15, 22, 8, 18};
  std::uint32_t keys_before[key_rarity][16] = {};
  std::uint32_t key_count = 0;

 private:
  static constexpr std::uint8_t group_in(std::string_view alphabet, int code, int otherwise) {
    if (code >= standard_amino_acids) return static_cast<std::uint8_t>(otherwise);
    std::uint8_t group = 0;
    for (std::size_t i = 0; alphabet[i] != amino_acids[code]; ++i)
      group += alphabet[i] == ' ' ? 1 : 0;
    return group;
  }
};

inline constexpr SeedShape seed_shape;

TERCET_HOST_DEVICE constexpr int flank_in(std::uint64_t flanks, int column) {
  return static_cast<int>(flanks >> 4 * column & 15);
}

}  // namespace tercet::search
