#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/host_device.hpp"

namespace tercet::search {

/// An index into `amino_acids` in the low five bits, and the flags below.
using Residue = std::uint8_t;

inline constexpr std::string_view amino_acids = "ARNDCQEGHILKMFPSTWYVBJZX*UO";
inline constexpr int standard_amino_acids = 20;
inline constexpr Residue unknown_residue = 23;
inline constexpr Residue stop_residue = 24;
/// Fills the space between sequences.
inline constexpr Residue padding_residue = 31;
inline constexpr int letter_codes = 32;

/// Part of a repeat or a low-complexity stretch.
inline constexpr Residue masked_flag = 32;
/// In a reading frame too short to be worth seeds. Queries only.
inline constexpr Residue unseeded_flag = 64;
inline constexpr int residue_codes = 128;

TERCET_HOST_DEVICE constexpr Residue without_flags(Residue residue) {
  return residue & (letter_codes - 1);
}

constexpr Residue residue_of(char letter) { return static_cast<Residue>(amino_acids.find(letter)); }
constexpr char letter_of(Residue residue) { return amino_acids[without_flags(residue)]; }

/// A base is a set of bits, T = 1, C = 2, A = 4 and G = 8, and so an index into the IUPAC codes.
inline constexpr std::string_view nucleotides = "-TCYAWMHGKSBRDVN";

constexpr std::uint8_t complement_of(std::uint8_t base) { return (base << 2 | base >> 2) & 15; }

/// Percent of each standard amino acid in microbial proteins.
inline constexpr std::array<double, standard_amino_acids> background_percent{
    8.36, 5.14, 4.18, 5.64, 1.12, 3.53, 6.65, 7.25, 2.04, 6.72,
    9.77, 5.75, 2.52, 4.04, 4.22, 6.02, 5.42, 1.20, 3.44, 6.99};

enum class Molecule { protein, dna };

/// The longest sequences that we read. The longest known protein has 45,000 residues.
inline constexpr std::size_t longest_protein = 250'000;
inline constexpr std::size_t longest_dna = 250'000'000;

}  // namespace tercet::search
