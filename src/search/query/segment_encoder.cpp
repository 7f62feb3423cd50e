#include "search/query/segment_encoder.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "search/scoring/masking.hpp"

namespace tercet::search {
namespace {

/// A segment runs this far past its open frames, so that an alignment can cross a stop codon.
constexpr std::size_t open_frame_margin = 40;

std::size_t next_stop(std::span<const Residue> frame, std::size_t from) {
  const void* stop = std::memchr(frame.data() + from, stop_residue, frame.size() - from);
  return stop != nullptr ? static_cast<const Residue*>(stop) - frame.data() : frame.size();
}

}  // namespace

struct SegmentEncoder::Workspace {
  EncodedQueries encoded;
  std::vector<Residue> frame;
  std::vector<Residue> padded = std::vector<Residue>(longest_repeat_period, padding_residue);
};

SegmentEncoder::SegmentEncoder(const SearchOptions& options, const Scoring& scoring,
                               const Statistics& statistics)
    : options_(options),
      statistics_(statistics),
      sensitivity_(sensitivity_of(options.mode)),
      code_(options.genetic_code),
      corrector_(scoring) {}

EncodedQueries SegmentEncoder::encode(const SequenceSet& queries, std::size_t first,
                                      std::size_t end) const {
  Workspace work;
  std::unordered_map<std::size_t, int> least_scores;  // by length, which most reads share
  for (std::size_t query = first; query < end; ++query) {
    const std::span<const std::uint8_t> letters = queries.sequence(query);
    const std::size_t residues =
        options_.molecule == Molecule::dna ? letters.size() / 3 : letters.size();
    if (residues == 0) continue;
    int& least_score = least_scores[residues];
    if (least_score == 0) least_score = least_score_for(residues);
    Segment common{};
    common.query = query;
    common.least_score = static_cast<std::int16_t>(least_score);
    common.by_range = options_.is_culled_by_range(letters.size());
    options_.molecule == Molecule::dna ? add_frames(letters, common, work)
                                       : add_segment(letters, common, work);
  }
  return std::move(work.encoded);
}

int SegmentEncoder::least_score_for(std::size_t residues) const {
  return options_.least_bit_score
             ? std::min(INT16_MAX, statistics_.score_reaching(*options_.least_bit_score))
             : statistics_.least_score(options_.max_evalue, static_cast<double>(residues));
}

void SegmentEncoder::add_frames(std::span<const std::uint8_t> bases, Segment common,
                                Workspace& work) const {
  for (const int frame : {1, 2, 3, -1, -2, -3}) {
    if (options_.strand == (frame > 0 ? Strand::minus : Strand::plus)) continue;
    code_.translate(bases, frame, work.frame);
    common.frame = static_cast<std::int8_t>(frame);
    add_open_parts(common, work);
  }
}

void SegmentEncoder::add_open_parts(Segment common, Workspace& work) const {
  const std::span<Residue> frame = work.frame;
  const std::size_t shortest = std::clamp<std::size_t>(
      frame.size() * sensitivity_.open_frame_percent / 100, 1, sensitivity_.open_frame_residues);
  std::size_t first = 0;  // the part being gathered
  std::size_t end = 0;
  const auto add_part = [&] {
    for (; first < end; first += longest_protein) {
      common.offset = first;
      add_segment(frame.subspan(first, std::min(end - first, longest_protein)), common, work);
    }
  };
  for (std::size_t start = 0, stop = 0; start < frame.size(); start = stop + 1) {
    stop = next_stop(frame, start);
    if (stop - start < shortest) {
      for (Residue& residue : frame.subspan(start, stop - start)) residue |= unseeded_flag;
      continue;
    }
    if (start > end + open_frame_margin) {
      add_part();
      first = start - open_frame_margin;
    }
    end = std::min(stop + open_frame_margin, frame.size());
  }
  add_part();
}

void SegmentEncoder::add_segment(std::span<const Residue> protein, Segment segment,
                                 Workspace& work) const {
  work.padded.resize(longest_repeat_period);
  work.padded.insert(work.padded.end(), protein.begin(), protein.end());
  const std::span<Residue> masked = std::span(work.padded).subspan(longest_repeat_period);
  if (options_.masks_queries) mask_repeats(masked);

  EncodedQueries& encoded = work.encoded;
  segment.position = encoded.residues.size();
  segment.length = static_cast<int>(protein.size());
  encoded.segments.push_back(segment);
  encoded.residues.resize(segment.end(), padding_residue);
  encoded.corrections.resize(segment.end());
  std::ranges::copy(masked, &encoded.residues[segment.position]);
  if (!options_.corrects_composition) return;
  corrector_.correct(masked, std::span(encoded.corrections).subspan(segment.position));
}

}  // namespace tercet::search
