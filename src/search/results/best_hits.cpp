#include "search/results/best_hits.hpp"

#include <cstring>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"

namespace tercet::search {
namespace {

/// A hit on its way to another rank; its text follows.
struct TravellingHit {
  std::uint64_t query;
  Hit hit;
};

void append_bytes(Bytes& message, std::span<const std::byte> bytes) {
  message.insert(message.end(), bytes.begin(), bytes.end());
}

}  // namespace

BestHits::BestHits(const QueryBatch& batch, const SearchOptions& options, const Scoring& scoring,
                   const Statistics& statistics)
    : batch_(batch),
      options_(options),
      scoring_(scoring),
      statistics_(statistics),
      fields_(parse_fields(options.fields)),
      lists_(batch.queries().size()) {}

Culling BestHits::culling_of(std::size_t query) const {
  const std::size_t length = batch_.queries().sequence(query).size();
  return {options_.max_targets > 0 ? static_cast<std::size_t>(options_.max_targets) : UINT32_MAX,
          is_culled_by_range(options_.molecule, length), length};
}

int BestHits::least_score(const Segment& segment) const {
  const std::scoped_lock hold(lock_of(segment.query));
  return std::max<int>(segment.least_score, lists_[segment.query].least_score());
}

void BestHits::add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
                   const Alignment& alignment) {
  const auto query = batch_.queries().sequence(segment.query);
  const std::size_t query_residues = segment.frame == 0 ? query.size() : query.size() / 3;
  const double evalue = statistics_.evalue(alignment.score, static_cast<double>(query_residues),
                                           chunk.length(subject));
  if (evalue > options_.max_evalue) return;
  const Row row{.scoring = scoring_,
                .segment = segment,
                .alignment = alignment,
                .query_title = batch_.queries().title(segment.query),
                .query = query,
                .segment_residues = batch_.rows(segment).residues,
                .subject_title = chunk.title(subject),
                .subject = chunk.sequence(subject),
                .evalue = evalue,
                .bit_score = statistics_.bit_score(alignment.score)};
  const Hit hit{chunk.record().first_sequence + subject,
                alignment.score,
                alignment.subject_begin,
                range_in_query(segment, alignment, query.size()),
                0,
                segment.frame,
                0};
  const std::scoped_lock hold(lock_of(segment.query));
  lists_[segment.query].add(hit, culling_of(segment.query),
                            [&](std::string& text) { row.append_to(text, fields_); });
}

Rows BestHits::merge(Communicator& ranks) && {
  const StageTimer timer("merge");
  const auto first_of = [&](std::size_t rank) { return lists_.size() * rank / ranks.size(); };
  // One partner at a time, so that a rank never holds more than one rank's hits beside its own.
  for (int step = 1; step < ranks.size(); ++step) {
    const int destination = (ranks.rank() + step) % ranks.size();
    const int source = (ranks.rank() + ranks.size() - step) % ranks.size();
    unpack(ranks.send_and_receive(pack(first_of(destination), first_of(destination + 1)),
                                  destination, source));
  }
  return finish(first_of(ranks.rank()), first_of(ranks.rank() + 1));
}

Bytes BestHits::pack(std::size_t first, std::size_t end) {
  Bytes message;
  for (std::size_t query = first; query < end; ++query) {
    const HitList list = std::move(lists_[query]);
    for (const Hit& hit : list.hits()) {
      const TravellingHit travelling{query, hit};
      append_bytes(message, std::as_bytes(std::span(&travelling, 1)));
      append_bytes(message, std::as_bytes(std::span(list.text_of(hit).data(), hit.text_size)));
    }
  }
  return message;
}

void BestHits::unpack(std::span<const std::byte> message) {
  while (!message.empty()) {
    TravellingHit travelling{};
    std::memcpy(&travelling, message.data(), sizeof travelling);
    const std::string_view row(reinterpret_cast<const char*>(message.data()) + sizeof travelling,
                               travelling.hit.text_size);
    message = message.subspan(sizeof travelling + row.size());
    HitList& list = lists_[travelling.query];
    if (travelling.hit.score < list.least_score()) continue;
    list.add(travelling.hit, culling_of(travelling.query), [&](std::string& text) { text += row; });
  }
}

Rows BestHits::finish(std::size_t first, std::size_t end) {
  const std::size_t queries_a_piece = std::clamp<std::size_t>((end - first) / 64, 1, 256);
  std::vector<std::string> pieces((end - first + queries_a_piece - 1) / queries_a_piece);
  std::atomic<std::int64_t> rows = 0;
  std::atomic<std::int64_t> queries_with_hits = 0;
  parallel_for(pieces.size(), options_.threads, [&](std::size_t piece, int) {
    const std::size_t start = first + piece * queries_a_piece;
    for (std::size_t query = start; query < std::min(end, start + queries_a_piece); ++query) {
      HitList list = std::move(lists_[query]);
      const std::size_t count = list.finish(culling_of(query), pieces[piece]);
      if (count == 0) continue;
      rows += static_cast<std::int64_t>(count);
      ++queries_with_hits;
    }
  });
  return {std::move(pieces), rows, queries_with_hits};
}

}  // namespace tercet::search
