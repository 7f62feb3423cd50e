#include "lp/team.hpp"

#include <algorithm>

#include "core/packing.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::lp {
namespace {

template <class Visit>
void visit_fields(Solution& solution, Visit visit) {
  Statistics& statistics = solution.statistics;
  visit(solution.status, solution.objective, solution.values, solution.activities,
        solution.row_duals, solution.reduced_costs, solution.ray, solution.basis.columns,
        solution.basis.rows, statistics.method, statistics.factor_entries_estimated,
        statistics.factor_entries_used, statistics.device_share);
  for (const auto count : summed_counts) visit(statistics.*count);
}

}  // namespace

Team::Team(Communicator& all, std::int64_t most_ranks)
    : all_(all), size_(static_cast<int>(std::clamp<std::int64_t>(most_ranks, 1, all.size()))) {
  if (size_ == all.size()) return;
  members_ = size_ == 1 ? one_rank() : all.split(is_member() ? 0 : 1, all.rank());
}

void broadcast_solution(Solution& solution, Communicator& ranks, int root) {
  if (ranks.size() == 1) return;
  Packer packer;
  if (ranks.rank() == root) visit_fields(solution, [&](auto&... fields) { packer.put(fields...); });
  Bytes bytes = packer.bytes();
  ranks.broadcast_resizing(bytes, root);
  Unpacker unpacker(bytes);
  visit_fields(solution, [&](auto&... fields) { unpacker.get(fields...); });
}

}  // namespace tercet::lp
