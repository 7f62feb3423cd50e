#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cuda/host/plugin.hpp"
#include "parallel/communicator.hpp"

namespace tercet::gpu {

/// The value of TERCET_GPU_PLUGIN, which names a plugin to use in place of the installed one.
std::string plugin_from_environment();

/// A run's way to its GPUs. Nothing is loaded until a card is asked for.
class Gpus {
 public:
  /// Compares a small batch on the card with the CPU, and says whether they agree.
  using SelfCheck = std::function<bool(const Card&)>;

  /// `wanted` is the number of cards a node that the user asked for, if any.
  explicit Gpus(std::optional<int> wanted, std::string plugin_path = plugin_from_environment());

  /// Whether the user asked for GPUs, which are then used even for small work.
  bool are_demanded() const { return wanted_.value_or(0) > 0; }
  /// Collective. Fails on all ranks if a node has fewer cards than the user asked for.
  void check_demand(Communicator& ranks);

  /// Collective. This rank's share of its node's cards, less any that fail `check`, which are
  /// reported on standard error. `would_gain` says whether the work is large enough for a GPU, and
  /// must be the same on all ranks. Ranks may get different numbers of cards, or none.
  std::vector<Card> claim(bool would_gain, const SelfCheck& check, Communicator& ranks);
  /// After claim(): the most cards that any node uses.
  int used_a_node() const { return used_a_node_; }

  /// The cards that this process can use; if there are none, why_none() has the reason.
  const std::vector<Card>& visible();
  const std::string& why_none() const { return why_none_; }

  /// A part of the plugin. Only once a card has been found.
  template <class Entry>
  const Entry& entry() const {
    return plugin_->entry<Entry>();
  }

 private:
  std::vector<std::vector<CardId>> visible_on(Communicator& node);

  std::optional<int> wanted_;
  std::string plugin_path_;
  std::optional<Plugin> plugin_;
  std::optional<std::vector<Card>> visible_;
  std::string why_none_;
  int used_a_node_ = 0;
};

/// Runs the check, and reports a failure on standard error.
bool passes(const Gpus::SelfCheck& check, const Card& card);

}  // namespace tercet::gpu
