#include "parallel/resources.hpp"

#include <algorithm>

#include "core/machine.hpp"

namespace tercet {

Resources share_of_node(Communicator& ranks) {
  const auto node = ranks.split_by_node();
  const std::vector<int> cores = usable_cores();
  const int last_core = node->allreduce_value(cores.empty() ? 0 : cores.back(), Reduction::max);
  std::vector<std::int64_t> claimants(last_core + 1);
  for (const int core : cores) claimants[core] = 1;
  node->allreduce(claimants, Reduction::sum);

  double share = 1e-6;  // so that thirds add up to a whole
  for (const int core : cores) share += 1.0 / static_cast<double>(claimants[core]);
  return {std::max(1, static_cast<int>(share)), usable_memory_bytes() / node->size(),
          ranks.allreduce_value(node->is_root() ? 1 : 0, Reduction::sum)};
}

}  // namespace tercet
