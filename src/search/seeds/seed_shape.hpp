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
/// A seed reads at most this far from its position.
inline constexpr int seed_reach = 14;
/// This much padding between sequences keeps each one's residues out of the other's seeds: a key
/// that meets padding is spoiled before it could reach further.
inline constexpr int seed_overhang = 12;

TERCET_HOST_DEVICE constexpr int key_offset(int letter) {
  // 0, 1, 3, 6, 8, 9, 13, 14, from the right. A GPU would rebuild an array on its stack each time.
  return static_cast<int>(0xed986310 >> 4 * letter & 15);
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

/// A key part-way through its letters: its rarity in the low byte and its number above. Letters
/// after it is complete change nothing, so spelling one takes no branches.
struct KeyPrefix {
  static constexpr std::uint32_t spoiled = 1U << 31;

  TERCET_HOST_DEVICE int rarity() const { return static_cast<int>(bits & 0xff); }
  /// False once it has taken a residue that no key may hold.
  TERCET_HOST_DEVICE bool valid() const { return bits < spoiled; }
  TERCET_HOST_DEVICE std::uint32_t key() const { return bits >> 8; }

  std::uint32_t bits = 0;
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
        steps[rarity][group] = keys_from[rarity] << 8 | group_rarity[group];
        const int next = rarity + group_rarity[group];
        keys_from[rarity] += next < key_rarity ? keys_from[next] : 1;
      }
      steps[rarity][key_groups] = KeyPrefix::spoiled | key_rarity;
    }
    key_count = keys_from[0];
  }

  TERCET_HOST_DEVICE KeyPrefix extend(KeyPrefix prefix, int group) const {
    return {prefix.bits + steps[prefix.rarity()][group]};
  }

  TERCET_HOST_DEVICE KeyPrefix key_at(const Residue* seed) const {
    KeyPrefix prefix;
    for (int letter = 0; letter < longest_key; ++letter)
      prefix = extend(prefix, key_group[seed[key_offset(letter)]]);
    return prefix;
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
  std::uint32_t steps[2 * key_rarity][16] = {};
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
