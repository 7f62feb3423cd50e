#include "search/cpu/band_chooser.hpp"

#include <algorithm>
#include <tuple>

#include "search/results/coverage.hpp"

namespace tercet::search {
namespace {

/// A lower target limit aligns as many subjects as this one, so it reports the same best hit.
constexpr std::size_t least_targets_considered = 25;
/// About what a tile's best stretch scores by chance.
constexpr int chance_score = 20;

bool comes_before(const Diagonal& first, const Diagonal& second) {
  const auto rank = [](const Diagonal& diagonal) {
    return std::uint64_t{diagonal.subject} << 16 | (UINT16_MAX - diagonal.score);
  };
  if (rank(first) != rank(second)) return rank(first) < rank(second);
  return std::tie(first.tile, first.offset) < std::tie(second.tile, second.offset);
}

}  // namespace

BandChooser::BandChooser(int max_targets, const Scoring& scoring)
    : scoring_(scoring), max_targets_(max_targets) {}

std::span<Band> BandChooser::choose(std::vector<Diagonal>& diagonals, const Segment& segment,
                                    const ExtensionRule& rule, const Chunk& chunk) {
  const std::size_t targets = std::max<std::size_t>(max_targets_, least_targets_considered);
  most_chains_ = max_targets_ == 0 ? UINT32_MAX : targets * rule.aligned_percent / 100;
  margin_ = rule.band_margin;
  least_estimate_ = segment.least_score * rule.estimate_percent / 100;
  tile_scores_.assign(segment.tiles(), 0);
  chains_.clear();
  std::ranges::sort(diagonals, [](const Diagonal& first, const Diagonal& second) {
    return comes_before(first, second);
  });
  for (auto first = diagonals.begin(), end = first; first != diagonals.end(); first = end) {
    while (end != diagonals.end() && end->subject == first->subject) ++end;
    chain_subject({first, end}, segment);
  }
  keep_best_chains(segment);

  bands_.clear();
  for (const Chain& chain : chains_) {
    bands_.push_back(
        {chunk.sequence(chain.subject), chain.subject, chain.low - margin_, chain.high + margin_});
  }
  return bands_;
}

BandChooser::Chain::Chain(const Diagonal& start)
    : estimate(start.score),
      subject(start.subject),
      low(start.offset),
      high(start.offset),
      first_tile(start.tile),
      last_tile(start.tile),
      first_place(start.place()),
      last_place(start.place()) {}

int BandChooser::Chain::distance_to(const Diagonal& diagonal) const {
  return std::max({0, low - diagonal.offset, diagonal.offset - high});
}

bool BandChooser::Chain::is_in_line_with(const Diagonal& diagonal, int lead) const {
  if (diagonal.tile > last_tile) return diagonal.place() >= last_place + lead;
  if (diagonal.tile < first_tile) return diagonal.place() <= first_place - lead;
  return diagonal.place() >= first_place - tile_size && diagonal.place() <= last_place + tile_size;
}

/// `diagonals` are best first. A long query may hold several copies of one subject's gene.
void BandChooser::chain_subject(std::span<Diagonal> diagonals, const Segment& segment) {
  while (!diagonals.empty()) {
    Chain chain(diagonals.front());
    if (diagonals.size() > 1) grow(chain, diagonals, segment.by_range);
    if (chain.estimate >= least_estimate_) chains_.push_back(chain);
    if (!segment.by_range) return;
    const auto is_used = [&](const Diagonal& diagonal) { return chain.spans(diagonal.tile); };
    diagonals = {diagonals.begin(), std::remove_if(diagonals.begin(), diagonals.end(), is_used)};
  }
}

/// Takes in all diagonals near the chain, and then, one at a time, those that repay a long gap.
void BandChooser::grow(Chain& chain, std::span<const Diagonal> diagonals, bool by_range) {
  // Where genes may repeat, a jump must reach a new part of the subject, or it would join two
  // copies.
  const int lead = by_range ? tile_size : -tile_size;
  const auto repays_gap = [&](const Diagonal& diagonal) {
    const int distance = chain.distance_to(diagonal);
    return distance > margin_ &&
           diagonal.score - tile_scores_[diagonal.tile] > scoring_.gap_cost(distance) &&
           chain.is_in_line_with(diagonal, lead);
  };
  tile_scores_[chain.first_tile] = diagonals.front().score;
  for (;;) {
    const int width = chain.high - chain.low;
    for (const Diagonal& diagonal : diagonals) {
      if (chain.distance_to(diagonal) <= margin_) absorb(chain, diagonal);
    }
    if (chain.high - chain.low > width) continue;
    const auto jump = std::ranges::find_if(diagonals, repays_gap);
    if (jump == diagonals.end()) break;
    absorb(chain, *jump);
  }
  std::fill(tile_scores_.begin() + chain.first_tile, tile_scores_.begin() + chain.last_tile + 1, 0);
}

void BandChooser::absorb(Chain& chain, const Diagonal& diagonal) {
  std::uint16_t& tile_score = tile_scores_[diagonal.tile];
  chain.estimate += std::max(0, diagonal.score - std::max<int>(tile_score, chance_score));
  tile_score = std::max(tile_score, diagonal.score);
  chain.low = std::min(chain.low, diagonal.offset);
  chain.high = std::max(chain.high, diagonal.offset);
  chain.first_tile = std::min<int>(chain.first_tile, diagonal.tile);
  chain.last_tile = std::max<int>(chain.last_tile, diagonal.tile);
  chain.first_place = std::min(chain.first_place, diagonal.place());
  chain.last_place = std::max(chain.last_place, diagonal.place());
}

void BandChooser::keep_best_chains(const Segment& segment) {
  const auto is_better = [](const Chain& first, const Chain& second) {
    return std::tie(second.estimate, first.subject, first.first_tile) <
           std::tie(first.estimate, second.subject, second.first_tile);
  };
  if (chains_.size() <= most_chains_) return;
  if (!segment.by_range) {
    std::ranges::nth_element(chains_, chains_.begin() + static_cast<std::ptrdiff_t>(most_chains_),
                             is_better);
    chains_.erase(chains_.begin() + static_cast<std::ptrdiff_t>(most_chains_), chains_.end());
    std::ranges::sort(chains_, is_better);
    return;
  }
  std::ranges::sort(chains_, is_better);
  Coverage coverage(segment.tiles(), 1, most_chains_);
  std::size_t kept = 0;
  for (const Chain& chain : chains_) {
    if (coverage.add(chain.first_tile, chain.last_tile + 1).mostly()) chains_[kept++] = chain;
  }
  chains_.erase(chains_.begin() + static_cast<std::ptrdiff_t>(kept), chains_.end());
}

}  // namespace tercet::search
