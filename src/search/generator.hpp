#pragma once

#include <cstdint>
#include <string>

namespace tercet::search {

/// Seeded synthetic data. Proteins come in families that descend from one random ancestor; protein
/// n depends only on the seed and n, so a larger database starts with the smaller one.
struct Generator {
  /// Protein `number` of the database.
  std::string protein(std::uint64_t number) const;
  /// A relative, which is not in the database, of one of its first `proteins`.
  std::string relative(std::uint64_t number, std::uint64_t proteins) const;
  /// DNA from either strand of the genes of relatives, with 1% of its bases misread.
  std::string read(std::uint64_t number, std::uint64_t proteins, std::size_t length) const;

  std::uint64_t seed = 1;
  std::uint64_t family_size = 8;
  /// The most that a database protein differs from its ancestor, as a share of its residues.
  double divergence = 0.3;
};

/// Random codons of the standard code for `protein`.
std::string reverse_translate(const std::string& protein, std::uint64_t seed);
std::string reverse_complement(const std::string& dna);

}  // namespace tercet::search
