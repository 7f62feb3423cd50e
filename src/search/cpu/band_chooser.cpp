#include "search/cpu/band_chooser.hpp"

#include <algorithm>

#include "search/results/coverage.hpp"

namespace tercet::search {
namespace {

constexpr auto in_order = [](const auto& first, const auto& second) {
  return comes_before(first, second);
};

}  // namespace

BandChooser::BandChooser(int max_targets, const Scoring& scoring)
    : scoring_(scoring), max_targets_(max_targets) {}

std::span<Band> BandChooser::choose(std::vector<Diagonal>& diagonals, const Segment& segment,
                                    const ExtensionRule& rule, const Chunk& chunk) {
  tile_scores_.assign(segment.tiles(), 0);
  chains_.clear();
  std::ranges::sort(diagonals, in_order);
  Chainer chainer(scoring_, segment, rule, tile_scores_.data());
  for (auto first = diagonals.begin(), end = first; first != diagonals.end(); first = end) {
    while (end != diagonals.end() && end->subject == first->subject) ++end;
    chainer.chain(std::span(first, end), [&](const Chain& chain) { chains_.push_back(chain); });
  }
  keep_best_chains(segment, most_chains(max_targets_, rule));

  bands_.clear();
  for (const Chain& chain : chains_) {
    bands_.push_back({chunk.sequence(chain.subject), chain.subject, chain.low - rule.band_margin,
                      chain.high + rule.band_margin, chain.estimate});
  }
  return bands_;
}

void BandChooser::keep_best_chains(const Segment& segment, std::size_t most) {
  if (chains_.size() <= most) return;
  if (!segment.by_range) {
    std::ranges::nth_element(chains_, chains_.begin() + static_cast<std::ptrdiff_t>(most),
                             in_order);
    chains_.resize(most);
    std::ranges::sort(chains_, in_order);
    return;
  }
  std::ranges::sort(chains_, in_order);
  Coverage coverage(segment.tiles(), 1, most);
  std::size_t kept = 0;
  for (const Chain& chain : chains_) {
    if (coverage.add(chain.first_tile, chain.last_tile + 1).mostly()) chains_[kept++] = chain;
  }
  chains_.resize(kept);
}

}  // namespace tercet::search
