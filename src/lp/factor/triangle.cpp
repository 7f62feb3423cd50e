#include "lp/factor/triangle.hpp"

#include <algorithm>
#include <utility>

namespace tercet::lp {

void StepLists::assign(Index slots, std::span<const Step> unordered, bool reversed) {
  start.assign(slots + 2, 0);
  occupied.reset(slots);
  for (const Step& step : unordered) ++start[(reversed ? step.target : step.source) + 2];
  std::uint64_t* const words = occupied.words();
  for (Index slot = 0; slot < slots; ++slot) {
    words[slot >> 6] |= static_cast<std::uint64_t>(start[slot + 2] != 0) << (slot & 63);
    start[slot + 2] += start[slot + 1];
  }
  resize_discarding(steps, unordered.size());
  for (Step step : unordered) {
    if (reversed) std::swap(step.source, step.target);
    steps[start[step.source + 1]++] = step;
  }
}

void StepLists::silence(Index source) {
  for (Index k = start[source]; k < start[source + 1]; ++k) steps[k].value = 0;
  occupied.erase(source);
}

void Triangle::release_border() {
  for (const Index slot : std::exchange(border.slot, {})) border.chain[slot] = {};
  std::exchange(border.value, {});
  std::exchange(border.link, {});
}

void Triangle::assign(Index slots, Index capacity, std::span<const Step> steps) {
  size = slots;
  low = steps.empty() ? 0 : slots;
  high = 0;
  for (const Step& step : steps) {
    low = std::min(low, step.source);
    high = std::max(high, step.target + 1);
  }
  by_column.assign(slots, steps, false);
  by_row.assign(slots, steps, true);

  border.chain.resize(capacity);
  release_border();
  border.start.assign(1, 0);
  border.chained.reset(capacity);
  border.occupied.reset(capacity);
}

void Triangle::append(SparseView entries, double scale) {
  const Index row = slots();
  const Index first = border.start.back();
  const Index end = first + entries.size();
  border.slot.insert(border.slot.end(), entries.index.begin(), entries.index.end());
  border.value.resize(end);
  border.link.resize(end);
  for (Index k = first; k < end; ++k) {
    Border::Chain& chain = border.chain[border.slot[k]];
    border.value[k] = scale * entries.value[k - first];
    border.link[k] = {row, chain.head};
    chain = {k, chain.length + 1};
    border.chained.insert(border.slot[k]);
  }
  border.start.push_back(end);
  if (end > first) border.occupied.insert(row);
}

void Triangle::retire(Index slot) {
  if (slot < size) {
    by_column.silence(slot);
    by_row.silence(slot);
    core.retire(slot);
  }
  for (Index k = border.chain[slot].head; k >= 0; k = border.link[k].next) border.value[k] = 0;
  border.chain[slot] = {};
  border.chained.erase(slot);
  border.occupied.erase(slot);
}

}  // namespace tercet::lp
