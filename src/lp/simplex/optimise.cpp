#include "lp/simplex/optimise.hpp"

#include "lp/simplex/dual.hpp"
#include "lp/simplex/primal.hpp"

namespace tercet::lp {
namespace {

constexpr int most_clean_ups = 20;

}  // namespace

Status optimise(Pivoting& pivoting, Algorithm algorithm) {
  if (algorithm == Algorithm::primal) {
    return clean_up(pivoting, PrimalSimplex(pivoting, PrimalSimplex::usual_perturbation).run());
  }
  DualSimplex dual(pivoting, DualSimplex::usual_perturbation);
  dual.reach_dual_feasibility();
  return clean_up(pivoting, dual.run());
}

Status resume(Pivoting& pivoting) {
  pivoting.begin(Edges::dual);
  pivoting.backend.compute_values(pivoting.state);
  if (pivoting.state.largest_violation() <= pivoting.tolerances.primal) {
    return clean_up(pivoting, Status::optimal);
  }
  return clean_up(pivoting, DualSimplex(pivoting, DualSimplex::usual_perturbation).run());
}

Status clean_up(Pivoting& pivoting, Status status) {
  State& state = pivoting.state;
  for (int round = 0; round < most_clean_ups; ++round) {
    if (status == Status::infeasible) return status;
    if (const std::optional<Status> stop = pivoting.stop()) return *stop;
    state.restore_costs();
    state.restore_bounds();
    pivoting.factorise();
    pivoting.backend.compute_values(state);
    pivoting.compute_reduced_costs();
    if (state.largest_violation() > pivoting.tolerances.primal) {
      status = DualSimplex(pivoting, 0).run();
    } else if (status == Status::unbounded) {
      return status;
    } else if (state.largest_attraction() > pivoting.tolerances.dual) {
      status = PrimalSimplex(pivoting, 0).run();
    } else {
      return Status::optimal;
    }
  }
  return Status::failed;
}

}  // namespace tercet::lp
