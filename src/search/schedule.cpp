#include "search/schedule.hpp"

#include <algorithm>

namespace tercet::search {
namespace {

/// Against the largest chunk.
constexpr std::uint64_t positions_an_item = 256;
/// Finding and looking up a query's seeds costs as much as this many residues, in any chunk.
constexpr std::uint64_t fixed_residues = 16 << 20;
/// Enough for a rank's last assignment to be short, but no more: each is a pass over an index.
constexpr std::int64_t least_assignments_in_a_share = 64;

std::vector<std::int64_t> count_items(std::span<const Segment> segments,
                                      std::span<const Pass> passes,
                                      std::span<const format::ChunkRecord> chunks) {
  using format::ChunkRecord;
  const auto cost = [](const ChunkRecord& chunk) { return chunk.residue_count + fixed_residues; };
  const std::uint64_t largest = cost(std::ranges::max(chunks, {}, cost));
  std::vector<std::int64_t> before{0};
  for (const Pass& pass : passes) {
    const std::uint64_t positions = positions_in(segments.first(pass.end).subspan(pass.first));
    const std::uint64_t items =
        positions * cost(chunks[pass.chunk]) / largest / positions_an_item + 1;
    before.push_back(before.back() + static_cast<std::int64_t>(items));
  }
  return before;
}

}  // namespace

Schedule::Schedule(std::span<const Segment> segments, std::vector<Pass> passes,
                   std::span<const format::ChunkRecord> chunks, Communicator& ranks)
    : segments_(segments),
      passes_(std::move(passes)),
      items_before_(count_items(segments, passes_, chunks)),
      least_items_(ranks.size() == 1 ? items()
                                     : items() / ranks.size() / least_assignments_in_a_share + 1),
      sharing_({items() * ranks.rank() / ranks.size(), items() * (ranks.rank() + 1) / ranks.size()},
               ranks, least_items_) {}

/// A query that is culled as a whole stays in one item, so that its subjects' hits come together.
std::int64_t Schedule::first_segment_of(std::size_t pass, std::int64_t item) const {
  const auto run = segments_.first(passes_[pass].end).subspan(passes_[pass].first);
  const std::size_t position =
      run.front().position + positions_in(run) * (item - items_before_[pass]) /
                                 (items_before_[pass + 1] - items_before_[pass]);
  auto first = std::ranges::lower_bound(run, position, {}, &Segment::position);
  if (first != run.begin() && !first[-1].by_range)
    first = std::ranges::upper_bound(first, run.end(), first[-1].query, {}, &Segment::query);
  return passes_[pass].first + (first - run.begin());
}

std::optional<Schedule::Assignment> Schedule::next(std::int64_t most_items) {
  const ItemRange mine = sharing_.available();
  if (mine.size() == 0) return std::nullopt;
  const std::size_t pass =
      std::ranges::upper_bound(items_before_, mine.first) - items_before_.begin() - 1;
  const std::int64_t left_in_pass = items_before_[pass + 1] - mine.first;
  // Half stays for others to take, should this rank prove slow.
  const std::int64_t wanted = mine.size() < 2 * least_items_ ? mine.size() : (mine.size() + 1) / 2;
  const std::int64_t count = std::min({wanted, mine.size(), left_in_pass, most_items});
  sharing_.take(count);

  const std::int64_t chunk = passes_[pass].chunk;
  const bool has_another_chunk = mine.size() > left_in_pass && passes_[pass + 1].chunk != chunk;
  return Assignment{
      {chunk, first_segment_of(pass, mine.first), first_segment_of(pass, mine.first + count)},
      has_another_chunk ? std::optional<std::size_t>(passes_[pass + 1].chunk) : std::nullopt,
      count};
}

}  // namespace tercet::search
