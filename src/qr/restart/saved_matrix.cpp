#include "qr/restart/saved_matrix.hpp"

#include "parallel/agreement.hpp"

namespace tercet::qr {
namespace {

/// A rectangle of one rank's share, which is one block of the checkpoint.
struct Piece {
  std::int64_t key;
  Axis rows;
  Axis columns;
  Range local_rows;
  Range local_columns;
};

/// The pieces of one rank's share: columns, or parts of one, of about 8 MB in all.
std::vector<Piece> pieces_of(int number, const SavedLayout& layout, int row, int column) {
  constexpr Index most_entries = Index{1} << 20;
  const Axis rows{layout.rows, layout.block, layout.grid.rows, row};
  const Axis columns{layout.columns, layout.block, layout.grid.columns, column};
  const Index height = std::clamp<Index>(rows.local_size(), 1, most_entries);
  const Index width = most_entries / height;
  std::int64_t key = (Index{number} << 56) + (Index{row * layout.grid.columns + column} << 32);
  std::vector<Piece> pieces;
  for (Index j = 0; j < columns.local_size(); j += width) {
    for (Index i = 0; i < rows.local_size(); i += height) {
      pieces.push_back({key++,
                        rows,
                        columns,
                        {i, std::min(rows.local_size(), i + height)},
                        {j, std::min(columns.local_size(), j + width)}});
    }
  }
  return pieces;
}

/// The saved ranks take turns, so that the pieces read at one time are bound for all new ranks.
std::vector<Piece> all_pieces(int number, const SavedLayout& layout) {
  std::vector<Piece> all;
  for (int row = 0; row < layout.grid.rows; ++row) {
    for (int column = 0; column < layout.grid.columns; ++column) {
      std::ranges::copy(pieces_of(number, layout, row, column), std::back_inserter(all));
    }
  }
  std::ranges::stable_sort(all, {}, [](const Piece& piece) { return piece.key & UINT32_MAX; });
  return all;
}

/// Indices that run on both in a piece and in the share of a new owner.
struct Overlap {
  Range in_piece;
  Range local;
};

std::vector<Overlap> overlaps(const Axis& saved, Range piece, const Axis& now) {
  std::vector<Overlap> found;
  const Range covered{saved.global(piece.begin), saved.global(piece.end - 1) + 1};
  saved.for_my_runs(covered, [&](Range run, Range saved_local) {
    now.for_my_runs(run, [&](Range common, Range local) {
      const Index first = saved_local.begin - piece.begin + common.begin - run.begin;
      found.push_back({{first, first + common.size()}, local});
    });
  });
  return found;
}

/// Calls body(rows, columns, part of the message) for what a piece has for one new owner. The
/// message is first given the length that this needs.
template <class Body>
void for_overlaps(const Piece& piece, const Axis& rows, const Axis& columns, Bytes& message,
                  const Body& body) {
  const std::vector<Overlap> across = overlaps(piece.columns, piece.local_columns, columns);
  if (across.empty()) return;
  const std::vector<Overlap> down = overlaps(piece.rows, piece.local_rows, rows);
  const auto total = [](const std::vector<Overlap>& parts) {
    Index size = 0;
    for (const Overlap& part : parts) size += part.local.size();
    return size;
  };
  message.resize(total(down) * total(across) * sizeof(double));
  auto* next = reinterpret_cast<double*>(message.data());
  for (const Overlap& j : across) {
    for (const Overlap& i : down) {
      body(i, j, View{next, i.local.size(), j.local.size(), i.local.size()});
      next += i.local.size() * j.local.size();
    }
  }
}

std::vector<Bytes> read_and_split(const Checkpoint& checkpoint, const Piece& piece,
                                  const DistributedView& matrix) {
  const Bytes bytes = checkpoint.read_block(piece.key);
  const ConstView saved{reinterpret_cast<const double*>(bytes.data()), piece.local_rows.size(),
                        piece.local_columns.size(), piece.local_rows.size()};
  if (bytes.size() != saved.rows * saved.columns * sizeof(double)) {
    throw InputError("the checkpoint's block {} has the wrong size", piece.key);
  }
  std::vector<Bytes> messages(matrix.grid->all().size());
  for (int row = 0; row < matrix.rows.parts; ++row) {
    for (int column = 0; column < matrix.columns.parts; ++column) {
      for_overlaps(piece, matrix.rows.seen_by(row), matrix.columns.seen_by(column),
                   messages[matrix.grid->rank_at(row, column)],
                   [&](const Overlap& i, const Overlap& j, View part) {
                     copy(saved.block(i.in_piece, j.in_piece), part);
                   });
    }
  }
  return messages;
}

}  // namespace

SavedLayout layout_of(const DistributedView& matrix) {
  return {matrix.rows.size,
          matrix.columns.size,
          matrix.rows.block,
          {matrix.rows.parts, matrix.columns.parts}};
}

void save_matrix(const DistributedView& matrix, int number, const PutBlock& put) {
  std::vector<double> values;
  for (const Piece& piece :
       pieces_of(number, layout_of(matrix), matrix.rows.me, matrix.columns.me)) {
    const View part = matrix.local.block(piece.local_rows, piece.local_columns);
    values.resize(part.rows * part.columns);
    copy(part, {values.data(), part.rows, part.columns, part.rows});
    put(piece.key, std::as_bytes(std::span(values)));
  }
}

void restore_matrix(const Checkpoint& checkpoint, int number, const SavedLayout& saved,
                    const DistributedView& matrix) {
  Communicator& ranks = matrix.grid->all();
  const std::vector<Piece> pieces = all_pieces(number, saved);
  for (std::span<const Piece> left = pieces; !left.empty();) {
    const auto round = left.first(std::min<std::size_t>(left.size(), ranks.size()));
    std::vector<Bytes> messages(ranks.size());
    agreed(ranks, [&] {
      if (ranks.rank() >= std::ssize(round)) return;
      messages = read_and_split(checkpoint, round[ranks.rank()], matrix);
    });
    messages = ranks.exchange(std::move(messages));
    for (std::size_t reader = 0; reader < round.size(); ++reader) {
      for_overlaps(round[reader], matrix.rows, matrix.columns, messages[reader],
                   [&](const Overlap& i, const Overlap& j, View part) {
                     copy(part, matrix.local.block(i.local, j.local));
                   });
    }
    left = left.subspan(round.size());
  }
}

}  // namespace tercet::qr
