#pragma once

#include <vector>

#include "search/query/genetic_code.hpp"
#include "search/query/query_batch.hpp"
#include "search/scoring/composition.hpp"

namespace tercet::search {

/// Translates queries, cuts them into segments, masks and corrects them.
class SegmentEncoder {
 public:
  SegmentEncoder(const SearchOptions& options, const Scoring& scoring,
                 const Statistics& statistics);

  /// Safe from any thread.
  EncodedQueries encode(const SequenceSet& queries, std::size_t first, std::size_t end) const;

 private:
  struct Workspace;
  int least_score_for(std::size_t residues) const;
  void add_frames(std::span<const std::uint8_t> bases, Segment common, Workspace& work) const;
  void add_open_parts(Segment common, Workspace& work) const;
  void add_segment(std::span<const Residue> protein, Segment segment, Workspace& work) const;

  const SearchOptions& options_;
  const Statistics& statistics_;
  Sensitivity sensitivity_;
  GeneticCode code_;
  CompositionCorrector corrector_;
};

}  // namespace tercet::search
