#pragma once

#include "qr/factor/schedule.hpp"
#include "qr/matrix/distributed.hpp"

namespace tercet::qr {

/// What a user may choose about a factorisation.
struct Settings {
  int threads = 1;
  Index block_size = 0;  ///< 0 to choose it from the shape and the machine.
  Schedule schedule = Schedule::critical_path;
  /// The memory of a rank's GPUs, or 0 if no rank has one. The same on all ranks.
  double card_bytes = 0;
};

inline constexpr Index largest_block_size = 1024;
inline constexpr int most_workers_on_cards = 3;

/// How a factorisation is run. Its widths are the same on all ranks.
struct Plan {
  Index block_size = 0;
  /// Tasks that run at once, on a thread each. If 1, all threads share each task's rows.
  int workers = 1;
  Schedule schedule = Schedule::critical_path;
  Index widest_update = 1200;
  Index widest_gram = largest_block_size;  ///< Wider panels are split in two.
};

/// The customary count of a factorisation's floating-point operations.
double flops(Index rows, Index columns);

/// The block size for a matrix that is yet to be dealt out. It may differ between unlike nodes.
Index choose_block_size(Index rows, Index columns, GridShape grid, const Settings& settings);

/// Collective. Where grid columns share the matrix, panels are cut from its own blocks.
Plan make_plan(const DistributedView& matrix, const Settings& settings);

}  // namespace tercet::qr
