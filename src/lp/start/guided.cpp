#include "lp/start/guided.hpp"

#include "lp/simplex/dual.hpp"
#include "lp/simplex/optimise.hpp"
#include "lp/simplex/primal.hpp"
#include "lp/start/first_order.hpp"

namespace tercet::lp {

Status optimise_guided(const ScaledModel& model, Pivoting& pivoting) {
  const Estimate estimate = estimate_optimum(model, pivoting);
  State& state = pivoting.state;
  DualSimplex dual(pivoting, 5e-7);
  dual.start_from(estimate.duals);
  for (Index position = 0; position < state.positions(); ++position) {
    state.value[state.nonbasic[position]] = estimate.values[state.nonbasic[position]];
    state.place_at_nearer_bound(position);
  }
  Status status = dual.run();
  // The estimate's errors became shifts of the costs, so the primal simplex has real work left.
  if (status == Status::optimal) status = PrimalSimplex(pivoting, 1e-6).run();
  return clean_up(pivoting, status);
}

}  // namespace tercet::lp
