#include "lp/start/crash.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tercet::lp {
namespace {

int bound_count(const Variables& variables, Index j) {
  return static_cast<int>(std::isfinite(variables.lower[j])) +
         static_cast<int>(std::isfinite(variables.upper[j]));
}

/// The columns worth trying, best first.
std::vector<Index> crash_candidates(const ScaledModel& model, Algorithm algorithm) {
  const Variables& variables = model.variables;
  constexpr Index longest = 31;
  std::vector<std::vector<Index>> classes(3 * (longest + 1));
  for (Index j = 0; j < model.structurals(); ++j) {
    const int bounds = bound_count(variables, j);
    // A basic column with a cost would change the duals, and so spoil dual feasibility.
    const bool spoils = algorithm == Algorithm::dual && bounds > 0 && variables.cost[j] != 0;
    if (spoils || variables.lower[j] == variables.upper[j]) continue;
    classes[bounds * (longest + 1) + std::min(model.matrix.column(j).size(), longest)].push_back(j);
  }
  std::vector<Index> candidates;
  for (const auto& members : classes)
    candidates.insert(candidates.end(), members.begin(), members.end());
  return candidates;
}

}  // namespace

void crash(const ScaledModel& model, Algorithm algorithm, Pivoting& pivoting) {
  State& state = pivoting.state;
  const Index structurals = model.structurals();
  // A pivot is taken only in a row that no chosen column touches.
  std::vector<char> touched(model.rows());
  for (const Index j : crash_candidates(model, algorithm)) {
    const SparseView column = model.matrix.column(j);
    const bool is_free = bound_count(model.variables, j) == 0;
    Index best = -1;
    double best_size = 0;
    double largest = 0;
    for (Index k = 0; k < column.size(); ++k) {
      const Index i = column.index[k];
      const double size = std::abs(column.value[k]);
      largest = std::max(largest, size);
      if (touched[i] != 0 || size <= best_size || !(is_free || state.is_fixed(structurals + i)))
        continue;
      best = i;
      best_size = size;
    }
    if (best < 0 || best_size < largest / 2) continue;
    for (const Index i : column.index) touched[i] = 1;
    state.exchange(best, j);
    state.place_at_nearer_bound(j);
  }
  pivoting.count_work(5 * std::int64_t{model.matrix.entries()});
}

}  // namespace tercet::lp
