#pragma once

#include <mutex>
#include <vector>

#include "search/backend.hpp"

namespace tercet::search {

/// A back end gives one alignment for a segment and a subject. This sink passes each on to
/// `work`'s, and search() then aligns the segment with what they left of their subjects, until
/// nothing more reaches the cut-off.
class FurtherHsps final : public AlignmentSink {
 public:
  FurtherHsps(const Work& work, const SearchOptions& options, const Scoring& scoring)
      : work_(work), options_(options), scoring_(scoring) {}

  int least_score(const Segment& segment) const override { return work_.sink.least_score(segment); }
  void add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
           const Alignment& alignment) override;

  void search();

  /// A stretch of a subject.
  struct Piece {
    std::uint32_t subject;
    int begin;
    int end;
  };

 private:
  struct Found {
    std::uint32_t position;  // of the segment
    int score;
    Piece taken;
  };

  const Work& work_;
  const SearchOptions& options_;
  const Scoring& scoring_;
  std::mutex lock_;
  std::vector<Found> found_;
};

}  // namespace tercet::search
