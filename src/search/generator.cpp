#include "search/generator.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/random.hpp"
#include "search/query/genetic_code.hpp"
#include "search/scoring/scoring.hpp"

namespace tercet::search {
namespace {

enum class Stream : std::uint64_t { ancestor, protein, relative, read, count };

Random random_for(std::uint64_t seed, Stream stream, std::uint64_t number) {
  return {seed,
          number * static_cast<std::uint64_t>(Stream::count) + static_cast<std::uint64_t>(stream)};
}

/// Urns of letters, each about as often as it should be drawn.
struct Urns {
  Urns() {
    for (int letter = 0; letter < standard_amino_acids; ++letter) {
      background.append(std::lround(10 * background_percent[letter]), amino_acids[letter]);
      for (int other = 0; other < standard_amino_acids; ++other) {
        const double weight =
            background_percent[other] * std::exp2(blosum62().score(letter, other) / 2.0);
        if (other != letter)
          substitutes[letter].append(std::lround(10 * weight), amino_acids[other]);
      }
    }
    const GeneticCode code(1);
    std::vector<Residue> residue;
    for (int codon = 0; codon < 64; ++codon) {
      const std::array bases{static_cast<std::uint8_t>(1 << codon / 16),
                             static_cast<std::uint8_t>(1 << codon / 4 % 4),
                             static_cast<std::uint8_t>(1 << codon % 4)};
      code.translate(bases, 1, residue);
      codons[residue[0]].push_back(
          {nucleotides[bases[0]], nucleotides[bases[1]], nucleotides[bases[2]]});
    }
  }

  std::string background;
  std::array<std::string, standard_amino_acids> substitutes;
  std::array<std::vector<std::string>, letter_codes> codons;
};

const Urns& urns() {
  static const Urns only;
  return only;
}

template <class Urn>
auto draw(const Urn& urn, Random& random) {
  return urn[random.below(urn.size())];
}

std::string ancestor_of(std::uint64_t seed, std::uint64_t family) {
  Random random = random_for(seed, Stream::ancestor, family);
  std::string protein(60 + random.below(260) + random.below(260), ' ');
  for (char& letter : protein) letter = draw(urns().background, random);
  return protein;
}

std::string mutated(const std::string& protein, double divergence, Random& random) {
  constexpr double gaps_a_change = 0.02;
  std::string changed;
  for (std::size_t i = 0; i < protein.size(); ++i) {
    const bool changes = random.chance(divergence);
    changed += changes ? draw(urns().substitutes[residue_of(protein[i])], random) : protein[i];
    if (!changes || !random.chance(gaps_a_change)) continue;
    const std::size_t length = 1 + random.below(5);
    if (random.chance(0.5)) {
      i += length;
    } else {
      for (std::size_t added = 0; added < length; ++added)
        changed += draw(urns().background, random);
    }
  }
  return changed;
}

}  // namespace

std::string Generator::protein(std::uint64_t number) const {
  Random random = random_for(seed, Stream::protein, number);
  const double own_divergence = random.uniform(0, divergence);
  return mutated(ancestor_of(seed, number / family_size), own_divergence, random);
}

std::string Generator::relative(std::uint64_t number, std::uint64_t proteins) const {
  Random random = random_for(seed, Stream::relative, number);
  const std::string source = protein(random.below(proteins));
  const double own_divergence = random.uniform(0.02, 0.5);
  return mutated(source, own_divergence, random);
}

std::string Generator::read(std::uint64_t number, std::uint64_t proteins,
                            std::size_t length) const {
  Random random = random_for(seed, Stream::read, number);
  std::string genes;
  while (genes.size() < 2 * length) {
    const std::string protein = relative(random.bits(), proteins) + '*';
    const std::string gene = reverse_translate(protein, random.bits());
    genes += random.chance(0.5) ? gene : reverse_complement(gene);
  }
  std::string bases = genes.substr(random.below(genes.size() - length + 1), length);
  for (char& base : bases) {
    if (random.chance(0.01 * 4 / 3)) base = "ACGT"[random.below(4)];
  }
  return bases;
}

std::string reverse_translate(const std::string& protein, std::uint64_t seed) {
  Random random(seed);
  std::string dna;
  for (const char letter : protein) dna += draw(urns().codons[residue_of(letter)], random);
  return dna;
}

std::string reverse_complement(const std::string& dna) {
  std::string other(dna.rbegin(), dna.rend());
  for (char& base : other) base = nucleotides[complement_of(nucleotides.find(base))];
  return other;
}

}  // namespace tercet::search
