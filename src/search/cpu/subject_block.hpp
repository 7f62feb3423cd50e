#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "search/scoring/scoring.hpp"

namespace tercet::search {

/// Subjects laid out one a vector lane, for full Smith-Waterman scores in 8 bits (Rognes, 2011).
/// Subjects of like length waste the fewest cells.
class SubjectBlock {
 public:
  static constexpr std::size_t capacity = 64;

  void assign(std::span<const std::span<const Residue>> subjects);
  /// Each subject's best local score, up to 255.
  void score(const Scoring& scoring, const QueryRows& query,
             std::span<std::uint8_t, capacity> scores);

  struct Layout {
    std::vector<Residue> columns;  // `capacity` residues for each subject position
    std::size_t subjects = 0;
    std::vector<std::int8_t> row_edges;
  };

 private:
  Layout layout_;
};

}  // namespace tercet::search
