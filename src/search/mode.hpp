#pragma once

#include <string_view>

#include "search/seeds/query_seeds.hpp"

namespace tercet::search {

enum class Mode { fast, standard, sensitive, very_sensitive, exact };

/// What a mode spends on each stage. Every mode uses the same index.
struct Sensitivity {
  std::string_view name;
  /// A reading frame gets seeds if it runs without a stop for this share of the query ...
  int open_frame_percent;
  /// ... or for this many residues.
  int open_frame_residues;
  SeedRule seeds;
  /// A diagonal counts from this ungapped score.
  int diagonal_score;
  /// A subject is aligned if its diagonals add up to this share of the least score reported.
  int estimate_percent;
  /// At most this many subjects are aligned for each 100 that may be reported.
  int aligned_percent;
  /// The widest margin of a band around its diagonals.
  int band_margin;
};

Sensitivity sensitivity_of(Mode mode, Molecule queries);

}  // namespace tercet::search
