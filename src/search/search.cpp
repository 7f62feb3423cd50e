#include "search/search.hpp"

#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "search/database/chunk_loader.hpp"
#include "search/database/source.hpp"
#include "search/query/query_stream.hpp"
#include "search/restart.hpp"
#include "search/results/further_hsps.hpp"
#include "search/results/writer.hpp"

namespace tercet::search {
namespace {

/// Ends a back end's work from inside its polling.
struct Interruption {};

/// Why a rank left off searching a batch; all ranks follow the greatest.
enum class Halt { out_of_work, save_is_due, deadline };

Scoring agreed_scoring(const SearchOptions& options, Communicator& ranks) {
  Scoring scoring{};
  agreed(ranks, [&] { scoring = make_scoring(options.scoring); });
  return scoring;
}

/// Every rank holds each batch, so all plan for the least memory and the most threads.
MemoryPlan plan_for_all_ranks(SearchOptions options, const Database& database,
                              Communicator& ranks) {
  options.memory_bytes = ranks.allreduce_value(options.memory_bytes, Reduction::min);
  options.threads = ranks.allreduce_value(options.threads, Reduction::max);
  std::optional<MemoryPlan> plan;
  agreed(ranks, [&] { plan.emplace(options, database, ranks.size()); });
  return *plan;
}

/// A back end aligns only a few more subjects than may be reported. Where the count of those is
/// unknown, or filters may drop the best, it must align them all.
SearchOptions for_backend(SearchOptions options) {
  if (options.top_percent || options.filters.are_set()) options.max_targets = 0;
  return options;
}

/// A batch that is being encoded.
struct NextBatch {
  std::future<EncodedShare> encoding;
  double fraction_read;
};

class Search {
 public:
  Search(const SearchOptions& options, const BackendFactory& make_backend, Communicator& ranks)
      : options_(options), ranks_(ranks) {
    agreed(ranks, [&] {
      formatter_ = make_formatter(options);
      backend_ = make_backend(backend_options_, scoring_, plan_);
    });
    overlaps_batches_ = ranks.any(backend_->uses_devices());
    agreed_on_root(ranks, [&] {
      input_.emplace(options, overlaps_batches_ ? plan_.with_batches_halved() : plan_,
                     restart_.written().queries);
    });
    writer_.start(formatter_->header(database_), restart_.checkpoint());
  }

  SearchSummary run() {
    summary_.resumed = restart_.checkpoint().resumes();
    for (std::optional<NextBatch> next = next_batch(); next && !summary_.stopped;) {
      if (summary_.batches > 0) restart_.save_between_batches();
      fraction_before_ = std::exchange(fraction_after_, next->fraction_read);
      auto batch =
          std::make_unique<QueryBatch>(std::move(next->encoding), options_.threads, ranks_);
      if (overlaps_batches_) next = next_batch();
      search_and_write(std::move(batch));
      if (!overlaps_batches_ && !summary_.stopped) next = next_batch();
    }
    write_finished_rows();
    writer_.commit(!summary_.stopped);
    if (!summary_.stopped) restart_.checkpoint().finish();
    return totals();
  }

 private:
  std::optional<NextBatch> next_batch() {
    const StageTimer timer("wait for queries");
    QueryStream::Batch read{};
    agreed_on_root(ranks_, [&] { read = input_->next(); });
    if (!ranks_.any(read.queries.size() > 0)) return std::nullopt;
    return NextBatch{
        start_encoding(std::move(read.queries), options_, scoring_, statistics_, ranks_,
                       overlaps_batches_ ? std::launch::async : std::launch::deferred),
        read.fraction_read};
  }

  void search_and_write(std::unique_ptr<QueryBatch> batch) {
    auto best = std::make_unique<BestHits>(*batch, restart_.written().queries, options_, scoring_,
                                           statistics_, *formatter_);
    summary_.stopped = !search_batch(*batch, *best);
    if (summary_.stopped) return;
    write_finished_rows();
    best->merge(ranks_);
    restart_.add_written({.queries = static_cast<std::int64_t>(batch->queries().size()),
                          .letters = std::ssize(batch->queries().letters),
                          .segments = std::ssize(batch->segments())});
    summary_.batches += 1;
    // A save counts this batch as written, so there its rows cannot wait.
    const bool rows_wait = overlaps_batches_ && !restart_.checkpoint().is_on();
    const QuerySpan share = best->share_of(ranks_.rank(), ranks_.size());
    finishing_ = std::async(rows_wait ? std::launch::async : std::launch::deferred,
                            [share, queries = std::move(batch), hits = std::move(best)] {
                              return hits->finish(share);
                            });
    if (!rows_wait) write_finished_rows();
  }

  void write_finished_rows() {
    if (!finishing_.valid()) return;
    Rows rows;
    agreed(ranks_, [&] { rows = finishing_.get(); });
    writer_.append(rows);
    std::array<std::int64_t, 2> counts{rows.queries_with_hits, rows.count};
    ranks_.allreduce(counts, Reduction::sum);
    restart_.add_written({.queries_with_hits = counts[0], .rows = counts[1]});
  }

  /// False if the deadline passed first.
  bool search_batch(const QueryBatch& batch, BestHits& best) {
    agreed(ranks_, [&] { restart_.load_hits(best); });
    Schedule schedule(
        batch.segments(),
        restart_.passes_left(std::ssize(database_.chunks()), std::ssize(batch.segments())),
        database_.chunks(), ranks_);
    items_done_ = 0;
    for (;;) {
      const Halt halt = search_until_all_halt(batch, schedule, best);
      if (halt == Halt::out_of_work) return true;
      restart_.save(best);
      if (halt == Halt::deadline) return false;
    }
  }

  Halt search_until_all_halt(const QueryBatch& batch, Schedule& schedule, BestHits& best) {
    PendingError pending;
    Halt halt = Halt::deadline;
    try {
      pending.attempt([&] { halt = search_assignments(batch, schedule, best); });
    } catch (const Interruption&) {
      halt = Halt::deadline;
    }
    if (halt == Halt::deadline) schedule.sharing().cancel();
    schedule.sharing().finish();
    pending.agree(ranks_);
    return static_cast<Halt>(ranks_.allreduce_value(static_cast<int>(halt), Reduction::max));
  }

  Halt search_assignments(const QueryBatch& batch, Schedule& schedule, BestHits& best) {
    while (const auto assignment = schedule.next(restart_.items_allowed())) {
      const auto poll = [&](double part_done) {
        schedule.sharing().poll();
        if (schedule.sharing().cancelled() || options_.deadline.passed()) throw Interruption();
        show_progress((items_done_ + part_done * assignment->items) * ranks_.size() /
                      schedule.items());
      };
      poll(0);
      items_done_ += search_assignment(*assignment, batch, best, poll);
      if (restart_.is_due_here()) return Halt::save_is_due;
    }
    return Halt::out_of_work;
  }

  /// Returns its items.
  std::int64_t search_assignment(const Schedule::Assignment& assignment, const QueryBatch& batch,
                                 BestHits& best, const std::function<void(double)>& poll) {
    const auto segments =
        batch.segments().first(assignment.pass.end).subspan(assignment.pass.first);
    if (segments.empty()) return assignment.items;
    const Work work{batch, segments, chunk_for(assignment, batch), best, poll};
    const Stopwatch watch;
    if (options_.wants_further_hsps()) {
      FurtherHsps further(work, options_, scoring_);
      summary_.work += backend_->search({batch, segments, work.chunk, further, poll});
      further.search();
      best.thin(segments);
    } else {
      summary_.work += backend_->search(work);
    }
    restart_.add_done(assignment, watch.seconds());
    summary_.work.positions_searched += static_cast<std::int64_t>(positions_in(segments));
    summary_.passes += 1;
    return assignment.items;
  }

  const Chunk& chunk_for(const Schedule::Assignment& assignment, const QueryBatch& batch) {
    const bool seeded = options_.mode != Mode::exact;
    Chunk& chunk = chunks_.open(assignment.pass.chunk);
    if (seeded) chunk.ensure_index(options_.threads);
    // A few queries touch too little of a chunk to be worth reading all of it.
    const bool touches_most = !seeded || positions_in(batch.segments()) > seed_shape.key_count / 4;
    if (assignment.next_chunk && plan_.loads_ahead() && touches_most)
      chunks_.load_ahead(*assignment.next_chunk, seeded);
    return chunk;
  }

  void show_progress(double batch_done) {
    if (!progress_.due()) return;
    const double fraction =
        fraction_before_ + std::min(batch_done, 1.0) * (fraction_after_ - fraction_before_);
    progress_.update(fraction_after_ < 0 ? -1 : fraction,
                     fmt::format("{} queries written", restart_.written().queries));
  }

  SearchSummary totals() {
    SearchSummary totals = summary_;
    const auto sum = [&](const char*, std::int64_t& count) {
      count = ranks_.allreduce_value(count, Reduction::sum);
    };
    totals.work.for_each(sum);
    sum("passes", totals.passes);
    totals.database_residues = static_cast<std::int64_t>(database_.residues());
    totals.database_sequences = static_cast<std::int64_t>(database_.sequences());
    totals.chunks = std::ssize(database_.chunks());
    const Written& written = restart_.written();
    totals.queries = written.queries;
    totals.query_letters = written.letters;
    totals.segments = written.segments;
    totals.queries_with_hits = written.queries_with_hits;
    totals.rows = written.rows;
    return totals;
  }

  const SearchOptions& options_;
  Communicator& ranks_;
  const Scoring scoring_ = agreed_scoring(options_, ranks_);
  RowWriter writer_{options_, ranks_};
  const DatabaseSource source_{options_, ranks_};
  const Database& database_ = source_.database();
  const Statistics statistics_{
      scoring_, options_.database_size > 0 ? options_.database_size : database_.residues()};
  const MemoryPlan plan_ = plan_for_all_ranks(options_, database_, ranks_);
  Restart restart_{options_, database_, ranks_};
  const SearchOptions backend_options_ = for_backend(options_);
  std::unique_ptr<Formatter> formatter_;
  std::optional<QueryStream> input_;
  std::unique_ptr<Backend> backend_;
  ChunkLoader chunks_{database_};
  bool overlaps_batches_ = false;
  std::future<Rows> finishing_;  // the last batch's, until they are written

  Progress progress_{"search"};
  double fraction_before_ = 0;  // of the input, at the two ends of this batch
  double fraction_after_ = 0;
  std::int64_t items_done_ = 0;  // of this batch, on this rank
  SearchSummary summary_;
};

}  // namespace

SearchSummary search(const SearchOptions& options, const BackendFactory& make_backend,
                     Communicator& ranks) {
  return Search(options, make_backend, ranks).run();
}

}  // namespace tercet::search
