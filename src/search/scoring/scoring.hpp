#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "search/alphabet.hpp"

namespace tercet::search {

/// The distribution of chance scores. `a`, `alpha` and `sigma` give the mean, variance and
/// covariance of an alignment's two lengths for each unit of score.
struct GumbelParameters {
  double lambda;
  double k;
  double a;
  double alpha;
  double sigma;
  double ungapped_a;
  double ungapped_alpha;
};

struct Scoring {
  TERCET_HOST_DEVICE int score(Residue query, Residue subject) const {
    return rows[query][without_flags(subject)];
  }
  TERCET_HOST_DEVICE int gap_cost(int length) const { return gap_open + length * gap_extend; }

  /// By query residue, whose flags make no difference, and then subject letter.
  alignas(32) std::int8_t rows[residue_codes][letter_codes];
  int gap_open;
  int gap_extend;
  GumbelParameters gumbel;
};

struct ScoringChoice {
  std::string matrix = "BLOSUM62";
  std::optional<int> gap_open = {};  // by default BLAST's for the matrix
  std::optional<int> gap_extend = {};
};

/// Refuses a matrix or gap costs for which BLAST has no statistics.
Scoring make_scoring(const ScoringChoice& choice);
/// With gap costs of 11 + length. Seeds and masking always use it, as the index does.
const Scoring& blosum62();

/// Consecutive query residues with the composition correction to each one's scores.
struct QueryRows {
  TERCET_HOST_DEVICE int score(const Scoring& scoring, int row, Residue subject) const {
    return scoring.score(residues[row], subject) + corrections[row];
  }
  TERCET_HOST_DEVICE QueryRows part(int first, int end) const {
    return {residues + first, corrections + first, end - first};
  }

  const Residue* residues;
  const std::int8_t* corrections;
  int length;
};

}  // namespace tercet::search
