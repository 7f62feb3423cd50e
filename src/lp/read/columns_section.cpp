#include "lp/read/columns_section.hpp"

#include <atomic>

#include "core/huge_pages.hpp"
#include "core/packing.hpp"
#include "lp/joined.hpp"
#include "lp/read/formats.hpp"
#include "parallel/agreement.hpp"

namespace tercet::lp::read {
namespace {

/// A stretch's entries should still be in the cache when they are copied into the matrix.
constexpr std::ptrdiff_t stretch_bytes = 256 << 10;

const char* next_line(const char* at, const char* end) {
  const void* newline = std::memchr(at, '\n', end - at);
  return newline != nullptr ? static_cast<const char*>(newline) + 1 : end;
}

/// The first field of the next record, or nothing if there is none that can be read.
std::string_view next_name(Records& records) {
  try {
    Record record;
    return records.next(record) ? record[0] : std::string_view();
  } catch (const SyntaxError&) {
    return {};  // the parser of that stretch meets it again
  }
}

/// The start of a line, soon after `at`, whose record names another column than the one before.
const char* column_boundary(const char* at, Records records) {
  constexpr std::ptrdiff_t stride = 2048;
  const char* const end = records.end;
  const char* const first_line = records.position = next_line(at, end);
  const std::string_view name = next_name(records);
  if (name.empty()) return first_line;
  while (end - records.position > stride) {
    Records ahead{next_line(records.position + stride, end), end, records.layout};
    if (next_name(ahead) != name) break;
    records = ahead;
  }
  while (true) {
    const char* const line = records.position;
    if (next_name(records) != name) return line;
  }
}

/// The ends of `parts` nearly equal parts of [begin, end), with `begin` before them.
std::vector<const char*> cut(const char* begin, const char* end, std::ptrdiff_t parts,
                             const Records& records) {
  std::vector<const char*> cuts{begin};
  for (std::ptrdiff_t part = 1; part < parts; ++part) {
    const char* const even = begin + (end - begin) / parts * part;
    cuts.push_back(even <= cuts.back() ? cuts.back()
                                       : std::min(end, column_boundary(even, records)));
  }
  cuts.push_back(end);
  return cuts;
}

template <class Container>
void append(Container& all, const Container& more, double share_done) {
  const std::size_t size = all.size() + more.size();
  if (size > all.capacity()) {
    const double expected = 1.2 * static_cast<double>(size) / share_done;
    Container larger;
    reserve_huge(larger, std::max(static_cast<std::size_t>(expected), size + size / 2));
    larger.assign(all.begin(), all.end());
    all.swap(larger);
  }
  all.insert(all.end(), more.begin(), more.end());
}

void append(ColumnBatch& all, const ColumnBatch& more, double share_done) {
  append(all.heads, more.heads, share_done);
  append(all.names, more.names, share_done);
  append(all.index, more.index, share_done);
  append(all.value, more.value, share_done);
  all.section_end = more.section_end;
  all.error = more.error;
}

/// Threads take turns to append their stretches, so one copies while the others parse.
ColumnBatch parse_share(std::string_view text, const std::vector<const char*>& cuts, Layout layout,
                        const RowTable& rows, const Readers& readers) {
  const auto stretches = static_cast<int>(cuts.size()) - 1;
  const int threads = std::min(readers.threads, stretches);
  std::vector<ColumnParser> parsers(threads, ColumnParser(text, layout, rows));
  std::vector<PendingError> failures(threads);
  ColumnBatch all;
  std::atomic<bool> done = false;
#pragma omp parallel for ordered schedule(static, 1) num_threads(threads)
  for (int k = 0; k < stretches; ++k) {
    const ColumnBatch* batch = nullptr;
    PendingError& failure = failures[k % threads];
    failure.attempt([&] {
      if (readers.deadline.passed()) throw stopped_reading();
      if (!done) batch = &parsers[k % threads].parse(cuts[k], cuts[k + 1]);
    });
#pragma omp ordered
    {
      if (!done) failure.attempt([&] { append(all, *batch, (k + 1.0) / stretches); });
      done = done || failure.failed() || all.is_last();
    }
  }
  const auto failed = std::ranges::find_if(failures, &PendingError::failed);
  (failed != failures.end() ? *failed : failures.front()).agree(readers.ranks);
  return all;
}

/// Turns the columns' heads, rank by rank, into their names, costs and places in the matrix.
class ColumnList {
 public:
  ColumnList(std::string_view text, Problem& problem, Names& columns)
      : text_(text), problem_(problem), columns_(columns) {}

  void add(const ColumnBatch& batch, bool is_mine) {
    std::vector<Index>& own_start = problem_.model.matrix.start;
    columns_.reserve(start_.size() + batch.heads.size());
    std::string_view names = batch.names;
    for (const ColumnHead& head : batch.heads) {
      constexpr std::ptrdiff_t ahead = 12;
      if (&batch.heads.back() - &head >= ahead) columns_.prefetch((&head)[ahead].key);
      if (head.kind != ColumnHead::Kind::column) {
        integer_ = head.kind == ColumnHead::Kind::integers_begin;
        continue;
      }
      const std::string_view in_text = text_.substr(head.offset, head.name_size);
      if (integer_) problem_.integer_columns.push_back(columns_.size());
      if (!columns_.add(names.substr(0, head.name_size), head.key)) {
        refuse(in_text, "column {} appears again; all its lines must follow one another");
      }
      names.remove_prefix(head.name_size);
      require_within_limit(std::max<std::size_t>(start_.size(), start_.back() + head.entries),
                           in_text.data());
      problem_.model.cost.push_back(head.cost);
      start_.push_back(start_.back() + head.entries);
      own_start.push_back(own_start.back() + (is_mine ? head.entries : 0));
    }
    first_.push_back(columns_.size());
  }

  ColumnShares shares() && { return {std::move(first_), std::move(start_)}; }

 private:
  std::string_view text_;
  Problem& problem_;
  Names& columns_;
  bool integer_ = false;
  std::vector<Index> first_{0};
  std::vector<Index> start_{0};
};

/// All of a batch but its entries. Places in the text travel as offsets.
Bytes packed_outline(const ColumnBatch& batch, std::string_view text) {
  const auto offset = [&](const char* place) {
    return place != nullptr ? place - text.data() : -1;
  };
  const SyntaxError error = batch.error.value_or(SyntaxError{});
  return Packer(batch.heads, batch.names, offset(batch.section_end), offset(error.place),
                error.cause)
      .bytes();
}

ColumnBatch unpacked_outline(std::span<const std::byte> bytes, std::string_view text) {
  ColumnBatch batch;
  std::ptrdiff_t end = 0;
  std::ptrdiff_t error = 0;
  std::string cause;
  Unpacker(bytes).get(batch.heads, batch.names, end, error, cause);
  if (end >= 0) batch.section_end = text.data() + end;
  if (error >= 0) batch.error = {text.data() + error, cause};
  return batch;
}

}  // namespace

const char* read_columns_section(std::string_view text, const Records& records,
                                 const RowTable& rows, const Readers& readers, Problem& problem,
                                 Names& columns) {
  Communicator& ranks = readers.ranks;
  const std::vector<const char*> shares = cut(records.position, records.end, ranks.size(), records);
  const char* const begin = shares[ranks.rank()];
  const char* const end = shares[ranks.rank() + 1];
  ColumnBatch mine = parse_share(text, cut(begin, end, 1 + (end - begin) / stretch_bytes, records),
                                 records.layout, rows, readers);
  ColumnList list(text, problem, columns);
  Joined<std::byte> outlines;
  if (ranks.size() > 1) outlines = join_parts(packed_outline(mine, text), ranks);
  const char* section_end = nullptr;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (section_end != nullptr) {
      list.add({}, false);
      if (rank == ranks.rank()) mine = {};
      continue;
    }
    const ColumnBatch outline =
        ranks.size() > 1 ? unpacked_outline(outlines.of(rank), text) : ColumnBatch{};
    const ColumnBatch& batch = ranks.size() > 1 ? outline : mine;
    list.add(batch, rank == ranks.rank());
    if (batch.error) throw SyntaxError(*batch.error);
    section_end = batch.section_end;
  }
  problem.model.matrix.index = std::move(mine.index);
  problem.model.matrix.value = std::move(mine.value);
  if (ranks.size() > 1) problem.shares = std::move(list).shares();
  return section_end != nullptr ? section_end : records.end;
}

}  // namespace tercet::lp::read
