#include "cuda/host/placement.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace tercet::gpu {
namespace {

bool holds(const std::vector<CardId>& cards, const CardId& card) {
  return std::ranges::find(cards, card) != cards.end();
}

/// Every rank's first card comes before any rank's second, so that a limit leaves few ranks out.
std::vector<CardId> first_cards(const std::vector<std::vector<CardId>>& visible,
                                std::size_t limit) {
  std::vector<CardId> chosen;
  for (bool grew = true; grew;) {
    grew = false;
    for (const std::vector<CardId>& seen : visible) {
      const auto next =
          std::ranges::find_if(seen, [&](auto& card) { return !holds(chosen, card); });
      if (next == seen.end() || chosen.size() == limit) continue;
      chosen.push_back(*next);
      grew = true;
    }
  }
  return chosen;
}

}  // namespace

std::vector<std::vector<CardId>> place_cards(const std::vector<std::vector<CardId>>& visible,
                                             std::size_t limit) {
  const std::vector<CardId> chosen = first_cards(visible, limit);
  std::vector<std::vector<CardId>> used(visible.size());
  std::vector<std::size_t> ranks(visible.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::map<CardId, int> users;
  for (const CardId& card : chosen) {
    const std::size_t owner = std::ranges::min(ranks, {}, [&](std::size_t rank) {
      return std::pair(!holds(visible[rank], card), used[rank].size());
    });
    used[owner].push_back(card);
    users[card] = 1;
  }
  for (const std::size_t rank : ranks) {
    if (!used[rank].empty() || chosen.empty()) continue;
    const CardId card = std::ranges::min(chosen, {}, [&](const CardId& candidate) {
      return std::pair(!holds(visible[rank], candidate), users[candidate]);
    });
    if (!holds(visible[rank], card)) continue;
    used[rank].push_back(card);
    ++users[card];
  }
  return used;
}

}  // namespace tercet::gpu
