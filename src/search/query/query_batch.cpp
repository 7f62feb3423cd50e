#include "search/query/query_batch.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

/// Collective. Rank r has filled `all` from starts[r] to starts[r + 1]; every rank gets the whole.
/// Each step doubles the run of parts that a rank holds (Bruck and others, 1997).
template <class T>
void share_parts(std::span<T> all, std::span<const std::size_t> starts, Communicator& ranks) {
  constexpr int parts_tag = 3;
  const int size = ranks.size();
  const auto run_of = [&](int first, int count) {  // in two pieces, as it may wrap around
    const auto piece = [&](int from, int to) {
      return std::as_writable_bytes(all.subspan(starts[from], starts[to] - starts[from]));
    };
    return std::array{piece(first, std::min(size, first + count)),
                      piece(0, std::max(0, first + count - size))};
  };
  for (int held = 1; held < size; held *= 2) {
    const int count = std::min(held, size - held);
    const int source = (ranks.rank() + held) % size;
    const int destination = (ranks.rank() + size - held) % size;
    std::vector<Request> transfers;
    for (const auto piece : run_of(source, count)) {
      if (!piece.empty()) transfers.push_back(ranks.start_receive(piece, source, parts_tag));
    }
    for (const auto piece : run_of(ranks.rank(), count)) {
      if (!piece.empty()) transfers.push_back(ranks.start_send(piece, destination, parts_tag));
    }
  }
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

std::span<const Segment> first_round(std::span<const Segment> segments, double most_positions) {
  const auto positions = static_cast<double>(positions_in(segments));
  const double rounds = std::ceil(positions / std::max(most_positions, 1.0));
  const double end = segments.front().position + positions / rounds;
  return {segments.begin(), std::ranges::lower_bound(segments, end, {}, &Segment::position)};
}

std::future<EncodedShare> start_encoding(SequenceSet queries, const SearchOptions& options,
                                         const Scoring& scoring, const Statistics& statistics,
                                         Communicator& ranks, std::launch launch) {
  const StageTimer timer("share queries");
  queries.for_each_array([&](auto& array) { ranks.broadcast_resizing(array); });
  return std::async(launch, [&, all = std::move(queries)]() mutable {
    auto pieces =
        encode_share(all, SegmentEncoder(options, scoring, statistics), options.threads, ranks);
    return EncodedShare{std::move(all), std::move(pieces)};
  });
}

QueryBatch::QueryBatch(SequenceSet queries, const SearchOptions& options, const Scoring& scoring,
                       const Statistics& statistics, Communicator& ranks)
    : QueryBatch(start_encoding(std::move(queries), options, scoring, statistics, ranks,
                                std::launch::deferred),
                 options.threads, ranks) {}

QueryBatch::QueryBatch(std::future<EncodedShare> encoding, int threads, Communicator& ranks) {
  const StageTimer timer("share queries");
  EncodedShare share;
  agreed(ranks, [&] { share = encoding.get(); });
  queries_ = std::move(share.queries);
  std::vector<EncodedQueries>& pieces = share.pieces;

  const std::vector<PiecePlace> places = place_pieces(pieces, ranks);
  segments_.resize(places.back().segment);
  residues_ = PageBuffer(places.back().position + tile_size);  // vector loads run past the last
  corrections_ = PageBuffer(places.back().position);
  const auto residues = residues_.as<Residue>();
  const auto corrections = corrections_.as<std::int8_t>();
  std::ranges::fill(residues.first(tile_size), padding_residue);
  parallel_for(pieces.size(), threads, [&](std::size_t piece, int) {
    EncodedQueries encoded = std::move(pieces[piece]);
    const PiecePlace& place = places[ranks.rank() * pieces.size() + piece];
    for (Segment& segment : encoded.segments) segment.position += place.position;
    std::ranges::copy(encoded.segments, segments_.data() + place.segment);
    std::ranges::copy(encoded.residues, residues.data() + place.position);
    std::ranges::copy(encoded.corrections, corrections.data() + place.position);
  });

  std::vector<std::size_t> segment_starts;
  std::vector<std::size_t> position_starts;
  for (std::size_t piece = 0; piece < places.size(); piece += pieces.size()) {
    segment_starts.push_back(places[piece].segment);
    position_starts.push_back(places[piece].position);
  }
  share_parts(std::span(segments_), segment_starts, ranks);
  share_parts(residues, position_starts, ranks);
  share_parts(corrections, position_starts, ranks);
}

}  // namespace tercet::search
