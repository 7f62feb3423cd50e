#pragma once

#include "core/parallel_for.hpp"
#include "qr/matrix/view.hpp"

namespace tercet::qr {

/// Calls body(part) for each part. Starting a team, even of one, costs a system call.
template <class Body>
void for_parts(Index parts, int threads, const Body& body) {
  if (parts > 1 && threads > 1) {
    return parallel_for(parts, threads, [&](Index part, int) { body(part); });
  }
  for (Index part = 0; part < parts; ++part) body(part);
}

/// Calls body(j) for each column of `matrix`, on several threads if it is large enough to gain.
template <class Body>
void for_columns(ConstView matrix, int threads, const Body& body) {
  constexpr Index least_entries = Index{1} << 15;
  const Index parts = std::clamp<Index>(matrix.rows * matrix.columns / least_entries, 1, threads);
  for_parts(parts, threads, [&](Index part) {
    const Range columns = share(matrix.columns, part, parts);
    for (Index j = columns.begin; j < columns.end; ++j) body(j);
  });
}

}  // namespace tercet::qr
