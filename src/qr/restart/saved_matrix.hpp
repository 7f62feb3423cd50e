#pragma once

// A distributed matrix in a checkpoint. Each rank saves its own share, without communicating, and
// any grid can take it back.

#include "parallel/checkpoint/checkpoint.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// How a matrix was dealt out when it was saved.
struct SavedLayout {
  Index rows = 0;
  Index columns = 0;
  Index block = 0;
  GridShape grid;
};

/// For a matrix in square blocks that starts on the grid's first rank.
SavedLayout layout_of(const DistributedView& matrix);

/// Saves this rank's share as matrix `number` of the save.
void save_matrix(const DistributedView& matrix, int number, const PutBlock& put);

/// Collective. Each piece is read by one rank, which sends the entries to their new owners.
void restore_matrix(const Checkpoint& checkpoint, int number, const SavedLayout& saved,
                    const DistributedView& matrix);

}  // namespace tercet::qr
