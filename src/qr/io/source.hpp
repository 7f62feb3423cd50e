#pragma once

#include <memory>
#include <string>

#include "core/input.hpp"
#include "qr/io/transfer.hpp"

namespace tercet::qr {

/// The next part of a file: a run of entries in its order, or entries with their places.
struct Slab {
  std::vector<double> run;
  std::vector<Entry> entries;
};

/// A matrix file whose head has been read, on the one rank that streams it.
class Source {
 public:
  struct Layout {
    Index rows = 0;
    Index columns = 0;
    Order order = Order::by_columns;
  };

  virtual ~Source() = default;
  virtual Layout layout() const = 0;
  /// Refills the empty `slab`. False, with nothing in it, at the end of a complete file.
  virtual bool next(Slab& slab) = 0;
};

/// The first bytes of a file, which tell its kind.
inline std::string take_start(InputStream& stream) {
  std::string start(8, '\0');
  start.resize(stream.read(start));
  return start;
}

/// Whether a stream's name leads to its start again: not so for pipes and standard input.
inline bool can_reopen(const InputStream& stream) {
  const bool is_descriptor = stream.name() == "standard input" || stream.name() == "/dev/stdin" ||
                             stream.name().starts_with("/dev/fd/");
  return stream.file().is_regular() && !is_descriptor;
}

/// Refuses a size that is negative, or that no machine could hold. `place` opens the message.
void check_matrix_size(Index rows, Index columns, std::string_view place);

}  // namespace tercet::qr
