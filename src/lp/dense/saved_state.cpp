#include "lp/dense/saved_state.hpp"

#include "core/packing.hpp"

namespace tercet::lp::dense {
namespace {

template <class AnyState, class Visit>
void visit_state(AnyState& state, Visit visit) {
  auto& [point, set] = state;
  visit(point.x, point.y, point.activity, point.step, point.weight, point.steps, set.structurals,
        set.status, set.columns, set.rows, set.iterations, set.edges, set.working_costs);
}

}  // namespace

SavedState SavedState::unpacked(std::span<const std::byte> bytes) {
  SavedState state;
  if (!bytes.empty()) visit_state(state, [&](auto&... fields) { Unpacker(bytes).get(fields...); });
  return state;
}

Bytes SavedState::packed() const {
  Packer packer;
  visit_state(*this, [&](const auto&... fields) { packer.put(fields...); });
  return packer.bytes();
}

}  // namespace tercet::lp::dense
