#include "search/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace tercet::search {
namespace {

/// Enough for a rank's last assignment to be short, but no more: each is a pass over an index.
std::size_t slices_wanted(std::size_t positions, std::size_t chunks, int ranks) {
  constexpr std::size_t items_a_rank = 48;
  constexpr std::size_t least_positions = 2048;
  if (ranks == 1) return 1;
  return std::min((items_a_rank * ranks + chunks - 1) / chunks, positions / least_positions + 1);
}

std::vector<double> shares_before(std::span<const format::ChunkRecord> chunks) {
  std::vector<double> shares{0};
  for (const format::ChunkRecord& chunk : chunks)
    shares.push_back(shares.back() + static_cast<double>(chunk.residue_count + 1));
  for (double& share : shares) share /= shares.back();
  return shares;
}

}  // namespace

Schedule::Schedule(std::span<const Segment> segments, std::span<const format::ChunkRecord> chunks,
                   Communicator& ranks)
    : segments_(segments),
      chunks_(chunks),
      slice_starts_(split_evenly(
          segments, slices_wanted(positions_in(segments), chunks.size(), ranks.size()))),
      share_before_(shares_before(chunks)),
      sharing_(initial_items(ranks), ranks) {}

ItemRange Schedule::initial_items(const Communicator& ranks) const {
  const auto first_item = [&](int rank) -> std::int64_t {
    if (rank == ranks.size()) return std::ssize(chunks_) * slices();
    const double share = static_cast<double>(rank) / ranks.size();
    const std::int64_t chunk =
        std::ranges::upper_bound(share_before_, share) - share_before_.begin() - 1;
    const double part =
        (share - share_before_[chunk]) / (share_before_[chunk + 1] - share_before_[chunk]);
    return chunk * slices() + std::llround(part * static_cast<double>(slices()));
  };
  return {first_item(ranks.rank()), first_item(ranks.rank() + 1)};
}

std::optional<Schedule::Assignment> Schedule::next() {
  const ItemRange items = sharing_.available();
  if (items.size() == 0) return std::nullopt;
  const std::size_t chunk = items.first / slices();
  const std::int64_t slice = items.first % slices();
  // Half stays for others to take, should this rank prove slow.
  const std::int64_t count = std::min((items.size() + 1) / 2, slices() - slice);
  sharing_.take(count);

  const std::size_t first = slice_starts_[slice];
  const bool has_another_chunk = items.size() > slices() - slice;
  return Assignment{chunk, segments_.subspan(first, slice_starts_[slice + count] - first),
                    has_another_chunk ? std::optional(chunk + 1) : std::nullopt,
                    (share_before_[chunk + 1] - share_before_[chunk]) * static_cast<double>(count) /
                        static_cast<double>(slices())};
}

}  // namespace tercet::search
