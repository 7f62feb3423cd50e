#include "search/results/best_hits.hpp"

#include <cstring>

#include "core/parallel_for.hpp"
#include "core/stage_timer.hpp"

namespace tercet::search {
namespace {

/// A hit on its way to another rank or to a checkpoint; its text follows.
struct PackedHit {
  std::int64_t query;
  Hit hit;
};

void append_bytes(Bytes& message, std::span<const std::byte> bytes) {
  message.insert(message.end(), bytes.begin(), bytes.end());
}

void append_fasta(std::string& text, const Query& query) {
  text.append(">").append(query.title) += '\n';
  query.append_letters(text, query.whole());
  text += '\n';
}

bool is_self_hit(const Row& row) {
  return row.query.molecule == Molecule::protein && row.query.title == row.subject_title &&
         std::ranges::equal(row.query.letters, row.subject, {}, {}, without_flags);
}

std::size_t limit_of(int option) { return option > 0 ? option : Culling::no_limit; }

}  // namespace

BestHits::BestHits(const QueryBatch& batch, std::int64_t first_query, const SearchOptions& options,
                   const Scoring& scoring, const Statistics& statistics, const Formatter& formatter)
    : batch_(batch),
      first_query_(first_query),
      options_(options),
      scoring_(scoring),
      statistics_(statistics),
      formatter_(formatter),
      least_score_(options.least_bit_score ? statistics.score_reaching(*options.least_bit_score)
                                           : 0),
      lists_(batch.queries().size()) {}

Query BestHits::query_at(std::size_t index) const {
  return {batch_.queries().title(index), batch_.queries().sequence(index), options_.molecule};
}

Culling BestHits::culling_of(std::size_t index) const {
  const std::size_t length = batch_.queries().sequence(index).size();
  Culling culling{limit_of(options_.max_targets), options_.is_culled_by_range(length), length};
  if (options_.max_hsps) culling.max_hsps = limit_of(*options_.max_hsps);
  culling.groups_subjects = options_.max_hsps || options_.layout == Layout::pairwise;
  if (options_.top_percent) {
    culling.max_targets = Culling::no_limit;
    culling.statistics = &statistics_;
    culling.top_percent = *options_.top_percent;
  }
  return culling;
}

int BestHits::least_score(const Segment& segment) const {
  const std::scoped_lock hold(lock_of(segment.query));
  const HitList* list = lists_[segment.query].get();
  return std::max(
      {int{segment.least_score}, least_score_, list != nullptr ? list->least_score() : 0});
}

bool BestHits::passes_filters(const Row& row) const {
  const Filters& least = options_.filters;
  if (options_.least_bit_score ? row.alignment.score < least_score_
                               : row.evalue > options_.max_evalue)
    return false;
  if (least.drops_self_hits && is_self_hit(row)) return false;
  return !least.are_set() || (row.identity_percent() >= least.identity &&
                              row.query_cover_percent() >= least.query_cover &&
                              row.subject_cover_percent() >= least.subject_cover);
}

void BestHits::add(const Segment& segment, const Chunk& chunk, std::uint32_t subject,
                   const Alignment& alignment) {
  const Query query = query_at(segment.query);
  const std::size_t query_residues = query.letters.size() / (segment.frame == 0 ? 1 : 3);
  const Residue* residues = batch_.rows(segment).residues;
  const std::span<const Residue> protein = chunk.sequence(subject);
  const Row row{.scoring = scoring_,
                .segment = segment,
                .alignment = alignment,
                .query = query,
                .range = range_in_query(segment, alignment, query.letters.size()),
                .segment_residues = residues,
                .subject_title = chunk.title(subject),
                .subject = protein,
                .columns = count_columns(alignment, residues, protein.data()),
                .evalue = statistics_.evalue(alignment.score, query_residues, protein.size()),
                .bit_score = statistics_.bit_score(alignment.score)};
  if (!passes_filters(row)) return;
  thread_local std::string text;
  text.clear();
  formatter_.append_row(row, text);
  const std::scoped_lock hold(lock_of(segment.query));
  insert(segment.query,
         {chunk.record().first_sequence + subject, alignment.score, alignment.subject_begin,
          row.range, 0, segment.frame, 0},
         text);
}

void BestHits::insert(std::size_t index, const Hit& hit, std::string_view text) {
  if (!lists_[index]) lists_[index] = std::make_unique<HitList>();
  lists_[index]->add(hit, text, culling_of(index));
}

void BestHits::thin(std::span<const Segment> segments) {
  const std::size_t first = segments.front().query;
  parallel_for(segments.back().query + 1 - first, options_.threads, [&](std::size_t offset, int) {
    if (lists_[first + offset]) lists_[first + offset]->thin(culling_of(first + offset));
  });
}

QuerySpan BestHits::share_of(int rank, int ranks) const {
  return {first_query_ + std::ssize(lists_) * rank / ranks,
          first_query_ + std::ssize(lists_) * (rank + 1) / ranks};
}

void BestHits::merge(Communicator& ranks) {
  const StageTimer timer("merge");
  std::vector<Bytes> outgoing(ranks.size());
  parallel_for(outgoing.size(), options_.threads, [&](std::size_t rank, int) {
    if (rank == static_cast<std::size_t>(ranks.rank())) return;
    const QuerySpan theirs = share_of(static_cast<int>(rank), ranks.size());
    outgoing[rank] = pack(theirs);
    for (std::int64_t query = theirs.first; query < theirs.end; ++query)
      lists_[query - first_query_].reset();
  });
  std::vector<Bytes> incoming = ranks.exchange(std::move(outgoing));
  parallel_for(incoming.size(), options_.threads, [&](std::size_t rank, int) {
    unpack(std::exchange(incoming[rank], {}), queries());
  });
}

Bytes BestHits::pack(QuerySpan span) const {
  Bytes packed;
  for (std::int64_t query = span.first; query < span.end; ++query) {
    const HitList* list = lists_[query - first_query_].get();
    if (list == nullptr) continue;
    for (const Hit& hit : list->hits()) {
      const PackedHit head{query, hit};
      append_bytes(packed, std::as_bytes(std::span(&head, 1)));
      append_bytes(packed, std::as_bytes(std::span(list->text_of(hit).data(), hit.text_size)));
    }
  }
  return packed;
}

void BestHits::unpack(std::span<const std::byte> packed, QuerySpan span) {
  while (!packed.empty()) {
    PackedHit head{};
    std::memcpy(&head, packed.data(), sizeof head);
    const std::string_view text(reinterpret_cast<const char*>(packed.data()) + sizeof head,
                                head.hit.text_size);
    packed = packed.subspan(sizeof head + text.size());
    if (head.query < span.first || head.query >= span.end) continue;
    const std::scoped_lock hold(lock_of(head.query - first_query_));
    insert(head.query - first_query_, head.hit, text);
  }
}

Rows BestHits::finish(QuerySpan span) {
  const StageTimer timer("merge");
  const std::size_t count = span.end - span.first;
  const std::size_t queries_a_piece = std::clamp<std::size_t>(count / 8 / options_.threads, 1, 256);
  const std::size_t pieces = (count + queries_a_piece - 1) / queries_a_piece;
  Rows rows;
  for (std::vector<std::string>& output : rows.text) output.resize(pieces);
  parallel_for(pieces, options_.threads, [&](std::size_t piece, int) {
    std::int64_t hits = 0;
    std::int64_t with_hits = 0;
    for (std::size_t i = piece * queries_a_piece;
         i < std::min(count, (piece + 1) * queries_a_piece); ++i) {
      const std::size_t found = finish_query(span.first - first_query_ + i, rows, piece);
      hits += static_cast<std::int64_t>(found);
      with_hits += found > 0 ? 1 : 0;
    }
    std::atomic_ref(rows.count) += hits;
    std::atomic_ref(rows.queries_with_hits) += with_hits;
  });
  return rows;
}

std::size_t BestHits::finish_query(std::size_t index, Rows& rows, std::size_t piece) {
  const Query query = query_at(index);
  const std::unique_ptr<HitList> list = std::move(lists_[index]);
  if (!list) {
    if (options_.lists_unaligned.value_or(options_.layout != Layout::table))
      formatter_.append_unaligned(query, rows.text[Rows::hits][piece]);
    if (!options_.unaligned_output.empty()) append_fasta(rows.text[Rows::unaligned][piece], query);
    return 0;
  }
  list->finish(culling_of(index));
  formatter_.append_hits(query, *list, rows.text[Rows::hits][piece]);
  if (!options_.aligned_output.empty()) append_fasta(rows.text[Rows::aligned][piece], query);
  return list->hits().size();
}

}  // namespace tercet::search
