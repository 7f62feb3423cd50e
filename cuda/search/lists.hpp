#pragma once

// For kernels.

#include "cuda/runtime/device.hpp"
#include "cuda/search/views.hpp"

namespace tercet::search::device {

using gpu::all_lanes;
using gpu::lane;
using gpu::warp_size;

/// The compiler joins the atomic additions of a warp's lanes into one.
template <class Record>
__device__ void append(const List<Record>& list, const Record& record) {
  const Count index = atomicAdd(&list.tallies->listed, Count{1});
  if (index < list.room.size()) list.room[index] = record;
}

/// All lanes call it.
__device__ inline void count_work(Tallies* tallies, Count of_lane) {
  const Count sum =
      gpu::warp_reduce(of_lane, [](Count first, Count second) { return first + second; });
  if (lane() == 0 && sum > 0) atomicAdd(&tallies->work, sum);
}

}  // namespace tercet::search::device
