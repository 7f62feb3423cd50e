#include "lp/simplex/snapshot.hpp"

#include <utility>

#include "core/packing.hpp"

namespace tercet::lp {
namespace {

Snapshot::Phase phase_of(const Pivoting& pivoting) {
  const State& state = pivoting.state;
  if (pivoting.edges() == Edges::primal) return Snapshot::Phase::primal;
  const bool is_boxed =
      state.working.lower != state.original.lower || state.working.upper != state.original.upper;
  return is_boxed ? Snapshot::Phase::dual_phase_one : Snapshot::Phase::dual;
}

template <class AnySnapshot, class Visit>
void visit_snapshot(AnySnapshot& snapshot, Visit visit) {
  auto& estimate = snapshot.estimate;
  visit(snapshot.phase, snapshot.is_warm, snapshot.work, snapshot.iterations, estimate.point.values,
        estimate.point.duals, estimate.weight, estimate.steps, estimate.wanted_columns,
        snapshot.basis.columns, snapshot.basis.rows, snapshot.values, snapshot.costs);
}

}  // namespace

Snapshot::Snapshot(const Pivoting& pivoting)
    : phase(phase_of(pivoting)), basis(pivoting.state.basis()), values(pivoting.state.value) {
  const State& state = pivoting.state;
  for (Index i = 0; i < state.rows(); ++i) {
    values[state.basic[i]] = phase == Phase::primal ? 1 : state.row[i].weight;
  }
  if (phase == Phase::dual) costs = state.working.cost;
}

std::optional<Snapshot> Snapshot::saved_in(const SaveStage& saves, int slot,
                                           const ScaledModel& model) {
  if (saves.saved(slot).empty()) return std::nullopt;
  Snapshot snapshot;
  visit_snapshot(snapshot, [&](auto&... fields) { Unpacker(saves.saved(slot)).get(fields...); });
  const Estimate& point = snapshot.estimate.point;  // it or the basis is empty
  const bool fits =
      std::cmp_equal(snapshot.basis.columns.size() + point.values.size(), model.structurals()) &&
      std::cmp_equal(snapshot.basis.rows.size() + point.duals.size(), model.rows());
  return fits ? std::optional(std::move(snapshot)) : std::nullopt;
}

Bytes Snapshot::packed() const {
  Packer packer;
  visit_snapshot(*this, [&](const auto&... fields) { packer.put(fields...); });
  return packer.bytes();
}

void Snapshot::restore(State& state) const {
  state.set_basis(basis);
  for (Index i = 0; i < state.rows(); ++i) state.row[i].weight = values[state.basic[i]];
  if (phase == Phase::dual_phase_one) return;
  if (phase == Phase::dual) state.working.cost = costs;
  for (const Index j : state.nonbasic) state.value[j] = values[j];
  state.index_nonbasic();
}

}  // namespace tercet::lp
