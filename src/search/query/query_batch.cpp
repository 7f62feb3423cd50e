#include "search/query/query_batch.hpp"

#include <algorithm>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "search/query/segment_encoder.hpp"

namespace tercet::search {
namespace {

/// The first query of part `part` out of `parts` with about as many letters each.
std::size_t first_query_of(const SequenceSet& queries, std::size_t part, std::size_t parts) {
  const auto& starts = queries.letter_starts;
  return std::ranges::lower_bound(starts, starts.back() * part / parts) - starts.begin();
}

std::vector<EncodedQueries> encode_share(const SequenceSet& queries, const SegmentEncoder& encoder,
                                         int threads, const Communicator& ranks) {
  constexpr std::size_t letters_a_piece = 1 << 17;
  std::vector<EncodedQueries> pieces(queries.letters.size() / letters_a_piece / ranks.size() + 1);
  parallel_for(pieces.size(), threads, [&](std::size_t piece, int) {
    const StageTimer timer("translate");
    const std::size_t part = ranks.rank() * pieces.size() + piece;
    const std::size_t parts = ranks.size() * pieces.size();
    pieces[piece] = encoder.encode(queries, first_query_of(queries, part, parts),
                                   first_query_of(queries, part + 1, parts));
  });
  return pieces;
}

/// Where a piece goes in the batch.
struct PiecePlace {
  std::size_t segment;
  std::size_t position;
};

/// Collective. The places of every rank's pieces in order, and the end.
std::vector<PiecePlace> place_pieces(std::span<const EncodedQueries> mine, Communicator& ranks) {
  std::vector<PiecePlace> sizes;
  for (const EncodedQueries& piece : mine)
    sizes.push_back({piece.segments.size(), piece.residues.size()});
  std::vector<PiecePlace> places{{0, tile_size}};  // padding comes before the first segment too
  for (const PiecePlace& size : ranks.allgather<PiecePlace>(sizes)) {
    places.push_back(
        {places.back().segment + size.segment, places.back().position + size.position});
  }
  return places;
}

}  // namespace

std::vector<std::size_t> split_evenly(std::span<const Segment> segments, std::size_t parts) {
  std::vector<std::size_t> starts{0};
  for (std::size_t part = 1; part <= parts && !segments.empty(); ++part) {
    const std::size_t position = segments.front().position + positions_in(segments) * part / parts;
    const std::size_t start =
        std::ranges::lower_bound(segments, position, {}, &Segment::position) - segments.begin();
    if (start > starts.back()) starts.push_back(start);
  }
  return starts;
}

QueryBatch::QueryBatch(SequenceSet queries, const SearchOptions& options, const Scoring& scoring,
                       const Statistics& statistics, Communicator& ranks)
    : queries_(std::move(queries)) {
  queries_.for_each_array([&](auto& array) { ranks.broadcast_resizing(array); });
  std::vector<EncodedQueries> pieces;
  agreed(ranks, [&] {
    pieces = encode_share(queries_, SegmentEncoder(options, scoring, statistics), options.threads,
                          ranks);
  });

  const std::vector<PiecePlace> places = place_pieces(pieces, ranks);
  segments_.resize(places.back().segment);
  residues_ = PageBuffer(places.back().position + tile_size);  // vector loads run past the last
  corrections_ = PageBuffer(places.back().position);
  const auto residues = residues_.as<Residue>();
  const auto corrections = corrections_.as<std::int8_t>();
  std::ranges::fill(residues.first(tile_size), padding_residue);
  parallel_for(pieces.size(), options.threads, [&](std::size_t piece, int) {
    EncodedQueries encoded = std::move(pieces[piece]);
    const PiecePlace& place = places[ranks.rank() * pieces.size() + piece];
    for (Segment& segment : encoded.segments) segment.position += place.position;
    std::ranges::copy(encoded.segments, segments_.data() + place.segment);
    std::ranges::copy(encoded.residues, residues.data() + place.position);
    std::ranges::copy(encoded.corrections, corrections.data() + place.position);
  });

  for (int rank = 0; rank < ranks.size(); ++rank) {
    const PiecePlace& first = places[rank * pieces.size()];
    const PiecePlace& end = places[(rank + 1) * pieces.size()];
    ranks.broadcast(std::span(segments_).subspan(first.segment, end.segment - first.segment), rank);
    ranks.broadcast(residues.subspan(first.position, end.position - first.position), rank);
    ranks.broadcast(corrections.subspan(first.position, end.position - first.position), rank);
  }
}

}  // namespace tercet::search
