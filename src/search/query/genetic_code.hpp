#pragma once

#include <array>
#include <span>
#include <vector>

#include "search/alphabet.hpp"

namespace tercet::search {

class GeneticCode {
 public:
  explicit GeneticCode(int ncbi_number);
  static void check_number(int ncbi_number);

  /// `frame` is 1, 2 or 3, or their negative for the reverse strand, as BLAST numbers them.
  void translate(std::span<const std::uint8_t> bases, int frame,
                 std::vector<Residue>& protein) const;

 private:
  static constexpr int codons = 16 * 16 * 16;
  std::array<Residue, codons> forward_{};
  std::array<Residue, codons> reverse_{};  // of a codon's reverse complement
};

}  // namespace tercet::search
