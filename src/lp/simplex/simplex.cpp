#include "lp/simplex/simplex.hpp"

#include "lp/simplex/answer.hpp"
#include "lp/simplex/optimise.hpp"

namespace tercet::lp {

Solution simplex(const Model& model, const SimplexOptions& options, const Basis& start,
                 Communicator& ranks) {
  const ScaledModel scaled(model);
  State state(scaled.variables, scaled.rows());
  if (!start.empty()) state.set_basis(start);
  RevisedBackend backend(scaled.matrix, options.threads, ranks.rank(), ranks.size());
  Pivoting pivoting(state, backend, ranks,
                    [&](std::int64_t) { return !options.deadline.passed(); });
  pivoting.tolerances = {options.primal_tolerance, options.dual_tolerance};
  const bool primal = options.method == Method::primal;
  const Status status = optimise(pivoting, primal ? Algorithm::primal : Algorithm::dual);
  Solution solution = answer(model, scaled, pivoting, backend, status);
  solution.statistics.method = primal ? "primal simplex" : "dual simplex";
  return solution;
}

}  // namespace tercet::lp
