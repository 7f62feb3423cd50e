#include "cuda/qr/mirror.hpp"

namespace tercet::qr::device {

std::vector<Home> deal_blocks(Index blocks, std::span<const Index> room, Index cpu_period) {
  std::vector<Home> homes(blocks);
  std::vector<Index> kept(room.size());
  int card = 0;
  for (Index later = 0; later < blocks; ++later) {
    if (later > 0 && later % cpu_period == 0) continue;
    homes[blocks - 1 - later] = {card, kept[card] < room[card] ? kept[card]++ : -1};
    card = (card + 1) % static_cast<int>(room.size());
  }
  for (Home& home : homes) {
    if (home.slot >= 0) home.slot = kept[home.site] - 1 - home.slot;
  }
  return homes;
}

std::vector<Run> Mirror::runs(ConstView part) const {
  const Index top = (part.data - host.data) % host.stride;
  const Index left = (part.data - host.data) / host.stride;
  const Range rows{top, top + part.rows};
  std::vector<Run> found;
  std::vector<Index> resident_run(on_cards.size(), -1);
  for (Index first = left, end = 0; first < left + part.columns; first = end) {
    end = std::min(left + part.columns, (first / block + 1) * block);
    const Range place{first - left, end - left};
    const auto [site, slot] = homes[first / block];
    if (slot < 0) {
      found.push_back({site, false, host.block(rows, {first, end}), {place}});
    } else if (resident_run[site] < 0) {
      resident_run[site] = std::ssize(found);
      const Index there = slot * block + first % block;
      found.push_back(
          {site, true, on_cards[site].block(rows, {there, there + place.size()}), {place}});
    } else {
      Run& run = found[resident_run[site]];
      run.columns.columns += place.size();
      if (run.places.back().end != place.begin) run.places.push_back({place.begin, place.begin});
      run.places.back().end = place.end;
    }
  }
  return found;
}

}  // namespace tercet::qr::device
