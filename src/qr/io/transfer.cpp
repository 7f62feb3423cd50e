#include "qr/io/transfer.hpp"

#include "core/parallel_for.hpp"

namespace tercet::qr {
namespace {

/// Part of a run that is a rectangle of the matrix.
struct Rectangle {
  Range along;  ///< Within each of the file's lines: rows, if the order is by columns.
  Range lines;
  Index offset;  ///< Of its first entry in the run.
};

/// One rank's view of a matrix as the lines of a file.
class Lines {
 public:
  Lines(const DistributedView& matrix, Order order)
      : matrix_(matrix),
        by_rows_(order == Order::by_rows),
        along_(by_rows_ ? matrix.columns : matrix.rows),
        lines_(by_rows_ ? matrix.rows : matrix.columns) {}

  /// Calls body(rectangle) for the end of a line, the whole lines, and the start of a line.
  template <class Body>
  void for_rectangles(Range run, const Body& body) const {
    const Index length = along_.size;
    for (Index at = run.begin; at < run.end;) {
      const Index line = at / length;
      const Index start = at % length;
      const Index count = start == 0 ? std::max<Index>(1, (run.end - at) / length) : 1;
      const Index end = std::min(length, start + run.end - at);
      body(Rectangle{{start, end}, {line, line + count}, at - run.begin});
      at += (end - start) * count;
    }
  }

  /// Calls body(rank, lines as that rank sees them) for every rank.
  template <class Body>
  void for_ranks(const Body& body) const {
    for (int row = 0; row < matrix_.rows.parts; ++row) {
      for (int column = 0; column < matrix_.columns.parts; ++column) {
        const DistributedView theirs{
            {}, matrix_.rows.seen_by(row), matrix_.columns.seen_by(column)};
        body(matrix_.grid->rank_at(row, column),
             Lines(theirs, by_rows_ ? Order::by_rows : Order::by_columns));
      }
    }
  }

  /// Calls body(rectangle, share) where `share` lays this rank's entries of it out in `message`.
  /// The message is first given the length that this needs.
  template <class Body>
  void for_shares(Range run, Bytes& message, const Body& body) const {
    Index size = 0;
    for_rectangles(run, [&](const Rectangle& part) {
      size += along_.local(part.along).size() * lines_.local(part.lines).size();
    });
    message.resize(size * sizeof(double));
    auto* next = reinterpret_cast<double*>(message.data());
    for_rectangles(run, [&](const Rectangle& part) {
      const Axis along = along_.slice(part.along);
      const Axis lines = lines_.slice(part.lines);
      const View share{next, along.local_size(), lines.local_size(), along.local_size()};
      body(part, DistributedView{share, along, lines});
      next += share.rows * share.columns;
    });
  }

  void store(const Rectangle& part, ConstView share, int threads) const {
    const View place = local(part);
    const Index pieces =
        std::clamp<Index>(8 * share.rows * share.columns / slab_entries, 1, threads);
    parallel_for(pieces, threads, [&](Index piece, int) {
      const Range lines = qr::share(share.columns, piece, pieces, by_rows_ ? 8 : 1);
      by_rows_ ? transpose(share.column_block(lines), place.row_block(lines))
               : copy(share.column_block(lines), place.column_block(lines));
    });
  }

  void load(const Rectangle& part, View share) const {
    by_rows_ ? transpose(local(part), share) : copy(local(part), share);
  }

 private:
  View local(const Rectangle& part) const {
    return (by_rows_ ? matrix_.block(part.lines, part.along)
                     : matrix_.block(part.along, part.lines))
        .local;
  }

  DistributedView matrix_;
  bool by_rows_;
  Axis along_;
  Axis lines_;
};

template <class Element>
BasicView<Element> within(std::span<Element> run, const Rectangle& part) {
  return {run.data() + part.offset, part.along.size(), part.lines.size(), part.along.size()};
}

}  // namespace

void store_run(const DistributedView& matrix, Order order, Index first,
               std::span<const double> values, int threads) {
  const Lines lines(matrix, order);
  lines.for_rectangles({first, first + std::ssize(values)}, [&](const Rectangle& part) {
    lines.store(part, within(values, part), threads);
  });
}

void scatter_run(const DistributedView& matrix, Order order, Index first,
                 std::span<const double> values, int threads) {
  Communicator& ranks = matrix.grid->all();
  if (ranks.size() == 1) return store_run(matrix, order, first, values, threads);
  const Lines lines(matrix, order);
  const Range run{first, first + std::ssize(values)};
  std::vector<Bytes> messages(ranks.size());
  lines.for_ranks([&](int rank, const Lines& theirs) {
    theirs.for_shares(run, messages[rank],
                      [&](const Rectangle& part, const DistributedView& share) {
                        keep_mine(within(values, part), share);
                      });
  });
  messages = ranks.exchange(std::move(messages));
  const std::vector<Range> runs = ranks.allgather_value(run);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    lines.for_shares(runs[rank], messages[rank],
                     [&](const Rectangle& part, const DistributedView& share) {
                       lines.store(part, share.local, threads);
                     });
  }
}

void gather_run(const DistributedView& matrix, Order order, Index first, std::span<double> values) {
  Communicator& ranks = matrix.grid->all();
  const Lines lines(matrix, order);
  const Range run{first, first + std::ssize(values)};
  if (ranks.size() == 1) {
    return lines.for_rectangles(
        run, [&](const Rectangle& part) { lines.load(part, within(values, part)); });
  }
  const std::vector<Range> runs = ranks.allgather_value(run);
  std::vector<Bytes> messages(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    lines.for_shares(runs[rank], messages[rank],
                     [&](const Rectangle& part, const DistributedView& share) {
                       lines.load(part, share.local);
                     });
  }
  messages = ranks.exchange(std::move(messages));
  lines.for_ranks([&](int rank, const Lines& theirs) {
    theirs.for_shares(run, messages[rank],
                      [&](const Rectangle& part, const DistributedView& share) {
                        place_mine(share, within(values, part));
                      });
  });
}

void scatter_entries(const DistributedView& matrix, std::span<const Entry> entries) {
  const auto add_all = [&](std::span<const Entry> mine) {
    for (const auto& [row, column, value] : mine) {
      matrix.local(matrix.rows.local(row), matrix.columns.local(column)) += value;
    }
  };
  Communicator& ranks = matrix.grid->all();
  if (ranks.size() == 1) return add_all(entries);
  std::vector<Bytes> messages(ranks.size());
  for (const Entry& entry : entries) {
    Bytes& message = messages[matrix.grid->rank_at(matrix.rows.owner(entry.row),
                                                   matrix.columns.owner(entry.column))];
    const auto bytes = std::as_bytes(std::span(&entry, 1));
    message.insert(message.end(), bytes.begin(), bytes.end());
  }
  for (const Bytes& message : ranks.exchange(std::move(messages))) {
    add_all({reinterpret_cast<const Entry*>(message.data()), message.size() / sizeof(Entry)});
  }
}

}  // namespace tercet::qr
