#include "lp/solve.hpp"

#include <array>
#include <utility>

#include "core/packing.hpp"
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

/// The stages of the checkpoint. Each retry is one.
enum Stage : int { dense_stage, presolved_stage, first_retry_stage, solved_stage = 100 };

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
  total.add(earlier);
}

class Solver {
 public:
  Solver(Problem& problem, const SolveOptions& options, Communicator& ranks)
      : problem_(problem), model_(problem.model), options_(options), ranks_(ranks) {
    answer_.solution.basis = options.start;
    if (saves_at(solved_stage).saved(0).empty()) {
      first_stage_ = options.saves != nullptr ? options.saves->last_stage() : 0;
    } else {
      Unpacker(saves_at(solved_stage).saved(0))
          .get(answer_.solution.basis.columns, answer_.solution.basis.rows);
    }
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
    if (options_.saves != nullptr) options_.saves->agree_on_failure(ranks_);
    return std::move(answer_);
  }

 private:
  [[nodiscard]] SaveStage saves_at(int stage) const { return {options_.saves, stage}; }

  [[nodiscard]] SimplexOptions options_at(int stage) const {
    SimplexOptions options = options_.simplex;
    options.saves = saves_at(stage);
    options.expects_no_optimum = has_no_optimum_;
    return options;
  }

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
    if (first_stage_ > dense_stage) return false;
    if (!dense::suits(problem_) || options_.simplex.parallel == Parallel::race) return false;
    return settles(dense::solve(problem_, options_at(dense_stage), answer_.solution.basis, ranks_));
  }

  /// A ray of the reduced model proves nothing, so only an optimum can pass. Any other result
  /// still leaves a basis from which the original is quickly settled.
  bool settled_by_presolve() {
    if (first_stage_ > presolved_stage) return false;
    if (!options_.presolve || !answer_.solution.basis.empty()) return false;
    if (!presolve::is_worth_trying(model_.rows(), model_.columns(), problem_.entries()))
      return false;
    problem_.gather_columns(ranks_);
    const auto reduced = presolve::reduce(model_, options_.simplex.deadline);
    if (out_of_time()) return true;
    has_no_optimum_ = !reduced;
    if (!reduced) return false;
    answer_.presolved_rows = reduced->model.rows();
    answer_.presolved_columns = reduced->model.columns();
    const Solution solution = simplex(reduced->model, options_at(presolved_stage), {}, ranks_);
    return settles(postsolve(model_, reduced->model, reduced->history, solution));
  }

  bool settled_on_original() {
    problem_.gather_columns(ranks_);
    int stage = std::max<int>(first_stage_, first_retry_stage);
    const auto left = std::span(retries).subspan(stage - first_retry_stage);
    return std::ranges::any_of(left, [&](const Retry& retry) {
      SimplexOptions options = options_at(stage++);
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
  bool has_no_optimum_ = false;  ///< As presolve has found.
  int first_stage_ = 0;          ///< Earlier runs have been through those before it.
};

}  // namespace

Answer solve(Problem& problem, const SolveOptions& options, Communicator& ranks) {
  return Solver(problem, options, ranks).run();
}

void save_solved(const Answer& answer, Saves& saves, Communicator& ranks) {
  const Basis& basis = answer.solution.basis;
  Saver saver({&saves, solved_stage}, 0);
  if (ranks.is_root() && saver.is_due(true)) saver.keep(Packer(basis.columns, basis.rows).bytes());
  saves.agree_on_failure(ranks);
}

}  // namespace tercet::lp
