#pragma once

// Moves entries between a distributed matrix and the ranks that read or write its file. Every
// rank takes part, if only with nothing to give or take.

#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// How a file counts off a matrix's entries.
enum class Order { by_columns, by_rows };

/// How many entries a rank reads or writes at a time: few enough to stay in the cache.
inline constexpr Index slab_entries = Index{1} << 18;

/// Calls body(this rank's run) once a round, with the ranks taking a file's slabs in turn.
template <class Body>
void for_slabs(Index entries, const Communicator& ranks, const Body& body) {
  for (Index round = 0; round < entries; round += slab_entries * ranks.size()) {
    const Index first = std::min(entries, round + slab_entries * ranks.rank());
    body(Range{first, std::min(entries, first + slab_entries)});
  }
}

/// Stores `values`, which are the entries from number `first` on.
void scatter_run(const DistributedView& matrix, Order order, Index first,
                 std::span<const double> values, int threads);

/// The same for a matrix on one rank. It does not communicate, so any thread may call it.
void store_run(const DistributedView& matrix, Order order, Index first,
               std::span<const double> values, int threads);

/// Fetches the entries from number `first` on.
void gather_run(const DistributedView& matrix, Order order, Index first, std::span<double> values);

struct Entry {
  Index row;
  Index column;
  double value;
};

/// Adds each entry to its place.
void scatter_entries(const DistributedView& matrix, std::span<const Entry> entries);

}  // namespace tercet::qr
