#include "search/query/genetic_code.hpp"

#include <algorithm>
#include <string>

#include "core/error.hpp"

namespace tercet::search {
namespace {

/// Codons in the order TTT, TTC, TTA, TTG, TCT, ...
constexpr std::string_view standard_code =
    "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG";

struct CodeVariant {
  int number;
  std::string_view changes;  // from the standard code: each a codon and its amino acid
};

constexpr CodeVariant ncbi_codes[] = {
    {1, ""},
    {2, "TGAW ATAM AGA* AGG*"},
    {3, "TGAW CTTT CTCT CTAT CTGT ATAM"},
    {4, "TGAW"},
    {5, "TGAW ATAM AGAS AGGS"},
    {6, "TAAQ TAGQ"},
    {9, "TGAW AAAN AGAS AGGS"},
    {10, "TGAC"},
    {11, ""},
    {12, "CTGS"},
    {13, "TGAW ATAM AGAG AGGG"},
    {14, "TAAY TGAW AAAN AGAS AGGS"},
    {15, "TAGQ"},
    {16, "TAGL"},
    {21, "TGAW ATAM AAAN AGAS AGGS"},
    {22, "TCA* TAGL"},
    {23, "TTA*"},
    {24, "TGAW AGAS AGGK"},
    {25, "TGAG"},
    {26, "CTGA"},
    {27, "TAAQ TAGQ TGAW"},
    {28, "TAAQ TAGQ TGAW"},
    {29, "TAAY TAGY"},
    {30, "TAAE TAGE"},
    {31, "TAAE TAGE TGAW"},
    {32, "TAGW"},
    {33, "TAAY TGAW AGAS AGGK"},
};

std::string code_table(int number) {
  GeneticCode::check_number(number);
  const auto* variant = std::ranges::find(ncbi_codes, number, &CodeVariant::number);
  std::string table(standard_code);
  const auto base = [&](std::size_t i) {
    return std::string_view("TCAG").find(variant->changes[i]);
  };
  for (std::size_t i = 0; i < variant->changes.size(); i += 5) {
    table[base(i) * 16 + base(i + 1) * 4 + base(i + 2)] = variant->changes[i + 3];
  }
  return table;
}

/// The amino acid that all readings of an ambiguous codon share, or else X.
Residue translate_codon(const std::string& table, int first, int second, int third) {
  char found = 0;
  for (int codon = 0; codon < 64; ++codon) {
    if ((first >> (codon / 16) & second >> (codon / 4 % 4) & third >> (codon % 4) & 1) == 0)
      continue;
    if (found != 0 && found != table[codon]) return unknown_residue;
    found = table[codon];
  }
  return found != 0 ? residue_of(found) : unknown_residue;
}

}  // namespace

void GeneticCode::check_number(int ncbi_number) {
  if (std::ranges::count(ncbi_codes, ncbi_number, &CodeVariant::number) == 0) {
    throw InputError("NCBI has no genetic code {}", ncbi_number);
  }
}

GeneticCode::GeneticCode(int ncbi_number) {
  const std::string table = code_table(ncbi_number);
  for (int codon = 0; codon < codons; ++codon) {
    const int first = codon >> 8;
    const int second = codon >> 4 & 15;
    const int third = codon & 15;
    forward_[codon] = translate_codon(table, first, second, third);
    reverse_[complement_of(third) << 8 | complement_of(second) << 4 | complement_of(first)] =
        forward_[codon];
  }
}

void GeneticCode::translate(std::span<const std::uint8_t> bases, int frame,
                            std::vector<Residue>& protein) const {
  const std::size_t skipped = std::abs(frame) - 1;
  protein.resize(bases.size() < skipped ? 0 : (bases.size() - skipped) / 3);
  const Residue* table = frame > 0 ? forward_.data() : reverse_.data();
  const std::ptrdiff_t step = frame > 0 ? 3 : -3;
  std::ptrdiff_t at = frame > 0 ? skipped : bases.size() - skipped - 3;
  for (Residue& residue : protein) {
    residue = table[bases[at] << 8 | bases[at + 1] << 4 | bases[at + 2]];
    at += step;
  }
}

}  // namespace tercet::search
