#pragma once

#include <algorithm>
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

/// A long segment's hits are more gapped than a short one's, and ungapped scores rank them less
/// well. Between the two the rule changes gradually.
struct ExtensionRules {
  constexpr ExtensionRule for_segment(int length, int least_score) const {
    constexpr int short_length = 50;
    constexpr int long_length = 170;
    const int along = std::clamp(length, short_length, long_length) - short_length;
    const auto between = [&](int ExtensionRule::*field) {
      return short_segments.*field +
             (long_segments.*field - short_segments.*field) * along / (long_length - short_length);
    };
    const int estimate_percent = between(&ExtensionRule::estimate_percent);
    // A generous e-value, or a small database, lowers the bar for diagonals too.
    return {std::clamp(least_score * estimate_percent / 100, 1,
                       between(&ExtensionRule::diagonal_score)),
            estimate_percent, between(&ExtensionRule::aligned_percent),
            between(&ExtensionRule::band_margin)};
  }

  ExtensionRule short_segments;
  ExtensionRule long_segments;
};

/// What a mode spends on each stage. Every mode uses the same index.
struct Sensitivity {
  SeedRule seeds_for(Molecule molecule) const {
    return molecule == Molecule::dna ? dna_seeds : protein_seeds;
  }

  std::string_view name;
  /// A reading frame gets seeds if it runs without a stop for this share of the query, or for this
  /// many residues.
  int open_frame_percent;
  int open_frame_residues;
  SeedRule dna_seeds;
  SeedRule protein_seeds;
  ExtensionRules extension;
};

const Sensitivity& sensitivity_of(Mode mode);

}  // namespace tercet::search
