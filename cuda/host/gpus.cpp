#include "cuda/host/gpus.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

#include "core/machine.hpp"
#include "core/stage_timer.hpp"
#include "cuda/host/placement.hpp"
#include "parallel/agreement.hpp"

namespace tercet::gpu {

bool passes(const Gpus::SelfCheck& check, const Card& card) {
  std::string fault = "its results differ from the CPU's";
  try {
    if (check(card)) return true;
  } catch (const Error& error) {
    if (error.code() != ExitCode::failed) throw;
    fault = error.what();
  }
  fmt::print(stderr, "tercet: {} on {} failed its check and is not used: {}\n", card.label(),
             host_name(), fault);
  return false;
}

std::string plugin_from_environment() {
  const char* path = std::getenv("TERCET_GPU_PLUGIN");
  return path == nullptr ? "" : path;
}

Gpus::Gpus(std::optional<int> wanted, std::string plugin_path)
    : wanted_(wanted), plugin_path_(std::move(plugin_path)) {
  // A profiler is listening, and the plugin is what sends it the stages.
  if (std::getenv("NVTX_INJECTION64_PATH") != nullptr) visible();
}

const std::vector<Card>& Gpus::visible() {
  if (visible_) return *visible_;
  visible_.emplace();
  try {
    plugin_.emplace(plugin_path_);
    visible_ = entry<RuntimeEntry>().cards();
  } catch (const Error& error) {
    why_none_ = error.what();
  }
  return *visible_;
}

std::vector<std::vector<CardId>> Gpus::visible_on(Communicator& node) {
  const std::vector<std::size_t> counts = node.allgather_value(visible().size());
  std::vector<CardId> mine(std::ranges::max(counts));
  std::ranges::transform(visible(), mine.begin(), &Card::id);
  const std::vector<CardId> all = node.allgather(std::span<const CardId>(mine));
  std::vector<std::vector<CardId>> by_rank;
  for (const std::size_t count : counts) {
    const auto seen = std::span(all).subspan(by_rank.size() * mine.size(), count);
    by_rank.emplace_back(seen.begin(), seen.end());
  }
  return by_rank;
}

void Gpus::check_demand(Communicator& ranks) {
  if (!are_demanded()) return;
  std::set<CardId> found;
  for (const auto& seen : visible_on(*ranks.split_by_node()))
    found.insert(seen.begin(), seen.end());
  agreed(ranks, [&] {
    if (found.empty())
      throw InputError("--gpus {}: no GPU can be used on {}: {}", *wanted_, host_name(), why_none_);
    if (std::ssize(found) < *wanted_)
      throw InputError("--gpus {}: {} has only {}", *wanted_, host_name(), found.size());
  });
}

std::vector<Card> Gpus::claim(bool would_gain, const SelfCheck& check, Communicator& ranks) {
  if (wanted_ ? *wanted_ == 0 : !would_gain) return {};
  if (!ranks.any(!visible().empty())) return {};
  const StageTimer timer("start GPUs");
  const auto node = ranks.split_by_node();
  const auto used = place_cards(visible_on(*node), wanted_ ? *wanted_ : SIZE_MAX);
  std::vector<Card> claimed;
  double whole_cards = 0;
  for (Card card : visible()) {
    const auto uses_it = [&](const auto& ids) { return std::ranges::count(ids, card.id) > 0; };
    card.sharers = static_cast<int>(std::ranges::count_if(used, uses_it));
    if (!uses_it(used[node->rank()]) || !passes(check, card)) continue;
    claimed.push_back(card);
    whole_cards += 1.0 / card.sharers;
  }
  whole_cards = node->allreduce_value(whole_cards, Reduction::sum);
  used_a_node_ = static_cast<int>(ranks.allreduce_value(std::lround(whole_cards), Reduction::max));
  return claimed;
}

}  // namespace tercet::gpu
