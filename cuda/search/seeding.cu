// From the queries' residues to their seeds.

#include <functional>

#include "cuda/search/kernels.hpp"
#include "cuda/search/lists.hpp"

namespace tercet::search::device {
namespace {

__global__ void map_tiles_kernel(Round round) {
  const std::size_t number = gpu::thread_in_grid();
  if (number >= round.segments.size()) return;
  const Segment segment = round.segments[number];
  for (int tile = 0; tile < segment.tiles(); ++tile) {
    round.segment_of_tile[round.position_of(segment) / tile_size + tile] =
        static_cast<std::uint32_t>(number);
  }
}

/// The lanes look up different entries, which shared memory serves at once and the cache in turn.
template <class Table>
__device__ const Table& copy_to_shared(const Table& table, unsigned* words) {
  for (unsigned word = threadIdx.x; word < sizeof(Table) / 4; word += blockDim.x)
    words[word] = reinterpret_cast<const unsigned*>(&table)[word];
  __syncthreads();
  return *reinterpret_cast<const Table*>(words);
}

constexpr std::size_t seed_scores_at = (sizeof(SeedShape) + 31) / 32 * 32;
constexpr std::size_t seed_table_bytes = seed_scores_at + sizeof(SeedScores);

/// A thread to a position.
__global__ void list_seeds_kernel(Round round, List<Word> seeds) {
  alignas(32) __shared__ unsigned tables[seed_table_bytes / 4];
  const SeedShape& shape = copy_to_shared(round.settings->shape, tables);
  const SeedScores& scores =
      copy_to_shared(round.settings->seed_scores, tables + seed_scores_at / 4);
  const std::size_t positions = round.segment_of_tile.size() * tile_size;
  for (std::size_t position = gpu::thread_in_grid(); position < positions;
       position += gpu::threads_in_grid()) {
    const Segment& segment = round.segments[round.segment_of_tile[position / tile_size]];
    const SeedRule rule = round.settings->seed_rule.for_length(segment.length);
    const std::uint32_t offset = static_cast<std::uint32_t>(position) - round.position_of(segment);
    Word found[most_keys_a_position];
    unsigned count = 0;
    if (offset < static_cast<std::uint32_t>(segment.length) && offset % rule.stride == 0) {
      for_each_key(shape, scores, rule, round.residues + position,
                   [&](std::uint32_t key, int least_score) {
                     found[count++] =
                         SeedWord::of(key, least_score, static_cast<std::uint32_t>(position)).bits;
                   });
    }
    const unsigned through_mine = gpu::warp_scan(count, std::plus<>());
    Count first = 0;
    if (lane() == warp_size - 1) first = atomicAdd(&seeds.tallies->listed, Count{through_mine});
    first = gpu::warp_read(first, warp_size - 1) + through_mine - count;
    if (first + count > seeds.room.size()) continue;
    for (unsigned index = 0; index < count; ++index) seeds.room[first + index] = found[index];
  }
}

}  // namespace

void map_tiles(const Round& round, Stream& stream) {
  stream.zero(round.segment_of_tile);
  stream.launch(map_tiles_kernel, gpu::LaunchShape::covering(round.segments.size()), round);
}

void list_seeds(const Round& round, List<Word> seeds, Stream& stream) {
  auto shape = gpu::LaunchShape::covering(round.segment_of_tile.size() * tile_size);
  shape.blocks.x = std::min<unsigned>(shape.blocks.x, 8 * stream.card().multiprocessors);
  stream.launch(list_seeds_kernel, shape, round, seeds);
}

}  // namespace tercet::search::device
