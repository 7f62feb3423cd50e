#pragma once

#include <string_view>

#include "search/seeds/query_seeds.hpp"

namespace tercet::search {

enum class Mode { fast, standard, sensitive, very_sensitive, exact };

struct ExtensionRule {
  /// A diagonal counts from this ungapped score.
  int diagonal_score;
  /// A subject is aligned if its diagonals add up to this share of the least score reported.
  int estimate_percent;
  /// At most this many subjects are aligned for each 100 that may be reported.
  int aligned_percent;
  /// How far a band reaches beyond its diagonals.
  int band_margin;
};

/// What a mode spends on each stage. Every mode uses the same index.
struct Sensitivity {
  /// A long segment's hits are more gapped than a short one's, and ungapped scores rank them less
  /// well. Between the two the rule changes gradually.
  ExtensionRule extension_for(int segment_length, int least_score) const;

  std::string_view name;
  /// A reading frame gets seeds if it runs without a stop for this share of the query, or for this
  /// many residues.
  int open_frame_percent;
  int open_frame_residues;
  SeedRule dna_seeds;
  SeedRule protein_seeds;
  ExtensionRule short_segments;
  ExtensionRule long_segments;
};

const Sensitivity& sensitivity_of(Mode mode);

}  // namespace tercet::search
