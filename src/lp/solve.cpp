#include "lp/solve.hpp"

#include <array>
#include <utility>

#include "core/text.hpp"
#include "lp/dense/dense.hpp"
#include "lp/presolve/presolve.hpp"
#include "parallel/agreement.hpp"
#include "parallel/one_rank.hpp"

namespace tercet::lp {
namespace {

/// One more try on the original model, after an answer that did not pass.
struct Retry {
  double tolerance_factor;
  bool is_warm;
  std::optional<Method> method = {};
};

constexpr std::array retries{Retry{1, true},
                             Retry{1e-2, true},
                             Retry{1e-4, true},
                             Retry{1e-2, false, Method::primal},
                             Retry{1e-2, false, Method::dual},
                             Retry{1e-4, true}};

std::string first_crossed_bounds(const Problem& problem) {
  const Model& model = problem.model;
  for (Index j = 0; j < model.columns(); ++j) {
    if (model.column_lower[j] > model.column_upper[j])
      return "column " + excerpt(problem.column_names[j]);
  }
  for (Index i = 0; i < model.rows(); ++i) {
    if (model.row_lower[i] > model.row_upper[i]) return "row " + excerpt(problem.row_names[i]);
  }
  return {};
}

void add_earlier_work(Statistics& total, const Statistics& earlier) {
  if (total.iterations == 0 && !earlier.method.empty()) total.method = earlier.method;
  total.iterations += earlier.iterations;
  total.factorisations += earlier.factorisations;
  total.factor_entries_estimated =
      std::max(total.factor_entries_estimated, earlier.factor_entries_estimated);
  total.factor_entries_used = std::max(total.factor_entries_used, earlier.factor_entries_used);
}

class Solver {
 public:
  Solver(Problem& problem, const SolveOptions& options, Communicator& ranks)
      : problem_(problem), model_(problem.model), options_(options), ranks_(ranks) {
    answer_.solution.basis = options.start;
    answer_.presolved_rows = model_.rows();
    answer_.presolved_columns = model_.columns();
  }

  Answer run() && {
    answer_.crossed_bounds = first_crossed_bounds(problem_);
    if (!answer_.crossed_bounds.empty()) {
      answer_.solution.status = Status::infeasible;
    } else if (!(settled_as_dense() || settled_by_presolve() || settled_on_original())) {
      throw AgreedError(RunError(
          "numerical trouble: none of {} answers passed the check; rescaling the model may help",
          answer_.attempts));
    }
    return std::move(answer_);
  }

 private:
  /// Keeps the solution, as the answer or as the next start. True if there is no more to do.
  bool settles(Solution solution) {
    add_earlier_work(solution.statistics, answer_.solution.statistics);
    answer_.solution = std::move(solution);
    if (answer_.solution.status == Status::time_limit) return true;
    ++answer_.attempts;
    const auto alone = one_rank();
    Communicator& sharers = problem_.shares.is_split() ? ranks_ : *alone;
    answer_.residuals = check(model_, answer_.solution, sharers, options_.simplex.threads);
    return !ranks_.any(!answer_.residuals.acceptable());
  }

  bool out_of_time() {
    if (!ranks_.any(options_.simplex.deadline.passed())) return false;
    answer_.solution.status = Status::time_limit;
    return true;
  }

  /// Presolve finds nothing in a dense matrix, and would take longer than the solve.
  bool settled_as_dense() {
    if (!dense::suits(problem_) || options_.simplex.parallel == Parallel::race) return false;
    return settles(dense::solve(problem_, options_.simplex, answer_.solution.basis, ranks_));
  }

  /// A ray of the reduced model proves nothing, so only an optimum can pass. Any other result
  /// still leaves a basis from which the original is quickly settled.
  bool settled_by_presolve() {
    if (!options_.presolve || !answer_.solution.basis.empty()) return false;
    if (!presolve::is_worth_trying(model_.rows(), model_.columns(), problem_.entries()))
      return false;
    problem_.gather_columns(ranks_);
    const auto reduced = presolve::reduce(model_, options_.simplex.deadline);
    if (out_of_time()) return true;
    if (!reduced) return false;
    answer_.presolved_rows = reduced->model.rows();
    answer_.presolved_columns = reduced->model.columns();
    const Solution solution = simplex(reduced->model, options_.simplex, {}, ranks_);
    return settles(postsolve(model_, reduced->model, reduced->history, solution));
  }

  bool settled_on_original() {
    problem_.gather_columns(ranks_);
    return std::ranges::any_of(retries, [&](const Retry& retry) {
      SimplexOptions options = options_.simplex;
      options.primal_tolerance *= retry.tolerance_factor;
      options.dual_tolerance *= retry.tolerance_factor;
      options.method = retry.method.value_or(options.method);
      const Basis start = retry.is_warm ? answer_.solution.basis : Basis{};
      return out_of_time() || settles(simplex(model_, options, start, ranks_));
    });
  }

  Problem& problem_;
  const Model& model_;
  const SolveOptions& options_;
  Communicator& ranks_;
  Answer answer_;
};

}  // namespace

Answer solve(Problem& problem, const SolveOptions& options, Communicator& ranks) {
  return Solver(problem, options, ranks).run();
}

}  // namespace tercet::lp
