#include "search/results/further_hsps.hpp"

#include <deque>
#include <tuple>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "search/cpu/banded.hpp"
#include "search/cpu/subject_block.hpp"
#include "search/cpu/ungapped.hpp"

namespace tercet::search {
namespace {

using Piece = FurtherHsps::Piece;

/// Fewer residues reach no usual cut-off.
constexpr int shortest_hsp = 8;

/// One thread's Smith-Waterman of a segment against pieces of subjects.
class PieceAligner {
 public:
  PieceAligner(const Work& work, const Scoring& scoring)
      : work_(work), scoring_(scoring), aligner_(scoring) {}

  void add_remainder(const Piece& whole, int taken_begin, int taken_end) {
    for (const Piece& piece : {Piece{whole.subject, whole.begin, taken_begin},
                               Piece{whole.subject, taken_end, whole.end}}) {
      if (piece.end - piece.begin >= shortest_hsp) waiting_.push_back(piece);
    }
  }

  void align_waiting(const Segment& segment) {
    while (!waiting_.empty()) {
      std::ranges::sort(waiting_, {}, [](const Piece& piece) { return piece.end - piece.begin; });
      const auto first = waiting_.end() - std::min<int>(waiting_.size(), SubjectBlock::capacity);
      const std::vector<Piece> pieces(first, waiting_.end());
      waiting_.erase(first, waiting_.end());
      align(segment, pieces);
    }
  }

 private:
  void align(const Segment& segment, std::span<const Piece> pieces) {
    const auto take = [&](const Band& band, Alignment alignment) {
      const Piece& piece = pieces[band.subject_number];
      alignment.subject_begin += piece.begin;
      alignment.subject_end += piece.begin;
      work_.sink.add(segment, work_.chunk, piece.subject, alignment);
      add_remainder(piece, alignment.subject_begin, alignment.subject_end);
    };
    std::vector<Band> bands = promising_bands(segment, pieces);
    aligner_.align(work_.batch.rows(segment), bands, {[&] { return segment.least_score; }, take});
  }

  std::vector<Band> promising_bands(const Segment& segment, std::span<const Piece> pieces) {
    std::vector<std::span<const Residue>> subjects;
    for (const Piece& piece : pieces)
      subjects.push_back(work_.chunk.sequence(piece.subject).first(piece.end).subspan(piece.begin));
    std::array<std::uint8_t, SubjectBlock::capacity> scores{};
    block_.assign(subjects);
    block_.score(scoring_, work_.batch.rows(segment), scores);
    std::vector<Band> bands;
    for (std::uint32_t i = 0; i < pieces.size(); ++i) {
      if (scores[i] >= std::min<int>(saturated_score, segment.least_score))
        bands.push_back({subjects[i], i, 1 - segment.length, pieces[i].end - pieces[i].begin - 1});
    }
    return bands;
  }

  const Work& work_;
  const Scoring& scoring_;
  SubjectBlock block_;
  BandedAligner aligner_;
  std::vector<Piece> waiting_;
};

}  // namespace

void FurtherHsps::add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
                      const Alignment& alignment) {
  work_.sink.add(segment, chunk, subject, alignment);
  // Where culling is by range, the back end itself aligns each part of the segment.
  const int unaligned = segment.length - (alignment.query_end - alignment.query_begin);
  if (segment.by_range || unaligned < shortest_hsp) return;
  const std::scoped_lock hold(lock_);
  found_.push_back({segment.position,
                    alignment.score,
                    {subject, alignment.subject_begin, alignment.subject_end}});
}

void FurtherHsps::search() {
  std::ranges::sort(found_, {}, [](const Found& found) {
    return std::tuple(found.position, -found.score, found.taken.subject);
  });
  // Only a segment's best subjects in this chunk can be reported, unless filters drop those.
  const bool is_limited =
      options_.max_targets > 0 && !options_.top_percent && !options_.filters.are_set();
  const std::ptrdiff_t most_subjects = is_limited ? options_.max_targets + 1L : PTRDIFF_MAX;
  std::deque<PieceAligner> aligners;
  for (int thread = 0; thread < options_.threads; ++thread) aligners.emplace_back(work_, scoring_);
  parallel_for(work_.segments.size(), options_.threads, [&](std::size_t index, int thread) {
    const Segment& segment = work_.segments[index];
    const auto first = std::ranges::lower_bound(found_, segment.position, {}, &Found::position);
    const auto end = std::ranges::upper_bound(found_, segment.position, {}, &Found::position);
    if (first == end) return;
    if (thread == 0) work_.poll(1);
    const StageTimer timer("further HSPs");
    for (const Found& found : std::span(first, std::min(end - first, most_subjects))) {
      const Piece& taken = found.taken;
      aligners[thread].add_remainder({taken.subject, 0, work_.chunk.length(taken.subject)},
                                     taken.begin, taken.end);
    }
    aligners[thread].align_waiting(segment);
  });
}

}  // namespace tercet::search
