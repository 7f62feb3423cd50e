#include "lp/dense/dense.hpp"

#include <numeric>

#include "core/stage_timer.hpp"
#include "lp/dense/tableau_backend.hpp"
#include "lp/dense/working_set.hpp"
#include "lp/simplex/dual.hpp"
#include "lp/simplex/optimise.hpp"

namespace tercet::lp::dense {
namespace {

/// Pricing in single precision is good to this share of the multipliers' norm. Anything nearer to
/// being needed is given to the tableau to decide.
constexpr double pricing_error = 1e-5;
/// Refined values are accurate enough for tolerances well below those of the sparse simplex.
constexpr double tolerance_factor = 0.1;

double pricing_doubt(std::span<const double> multipliers) {
  return pricing_error * std::sqrt(std::transform_reduce(multipliers.begin(), multipliers.end(),
                                                         multipliers.begin(), 0.0));
}

Guess guess_from(const Basis& start, const DenseModel& model) {
  Guess guess{{}, start.columns};
  guess.rest.insert(guess.rest.end(), start.rows.begin(), start.rows.end());
  for (Index k = 0; k < std::ssize(guess.rest); ++k) {
    BasisStatus& status = guess.rest[k];
    guess.score.push_back(status == BasisStatus::basic ? 1 : -1);
    const Interval bounds = model.bounds(k);
    status = status == BasisStatus::at_upper && bounds.has_upper() ? status
                                                                   : nearer_side(bounds, -infinity);
  }
  return guess;
}

class Rounds {
 public:
  Rounds(DenseModel& model, const Guess& guess, const SimplexOptions& options, Communicator& ranks)
      : model_(model), options_(options), ranks_(ranks), n_(model.columns()), set_(guess, n_) {}

  Solution run() && {
    do {
      solve_working_set();
    } while (set_.grow(margins()));
    unscale();
    return std::move(solution_);
  }

 private:
  /// The working set's variables. The columns outside it are moved into the rows' bounds.
  Variables working_variables() {
    solution_.values.assign(n_, 0);
    for (Index j = 0; j < n_; ++j) {
      if (!std::ranges::binary_search(set_.columns, j))
        solution_.values[j] = resting_value(model_.bounds(j), set_.status[j]);
    }
    const std::vector<double> outside = model_.exactly_times(solution_.values);
    Variables variables;
    const auto add = [&](double cost, Interval bounds) {
      variables.cost.push_back(cost);
      variables.lower.push_back(bounds.lower);
      variables.upper.push_back(bounds.upper);
    };
    for (const Index j : set_.columns) add(model_.variables.cost[j], model_.bounds(j));
    for (const Index i : set_.rows) add(0, model_.bounds(n_ + i) - point(outside[i]));
    return variables;
  }

  /// A rank takes the positions of the columns that it stores.
  [[nodiscard]] Tableau starting_tableau() const {
    const auto own_first = std::ranges::lower_bound(set_.columns, model_.own().first);
    std::vector<Index> first =
        ranks_.allgather_value(static_cast<Index>(own_first - set_.columns.begin()));
    first.push_back(static_cast<Index>(set_.columns.size()));
    Tableau start(static_cast<Index>(set_.rows.size()), std::move(first), ranks_, options_.threads);
    start.assign([&](Index position, double* column) {
      model_.copy_column(set_.columns[position], set_.rows, column);
      std::transform(column, column + start.rows(), column, std::negate{});
    });
    return start;
  }

  void solve_working_set() {
    const StageTimer timer("dense simplex");
    const Variables variables = working_variables();
    Tableau start = starting_tableau();
    State state(variables, start.rows());
    Basis basis;
    for (const Index j : set_.columns) basis.columns.push_back(set_.status[j]);
    for (const Index i : set_.rows) basis.rows.push_back(set_.status[n_ + i]);
    state.set_basis(basis);
    TableauBackend backend(start, ranks_, options_.deadline);
    Pivoting pivoting(state, backend, ranks_,
                      [&](std::int64_t) { return !options_.deadline.passed(); });
    pivoting.tolerances = {tolerance_factor * options_.primal_tolerance,
                           tolerance_factor * options_.dual_tolerance};
    solution_.status = iterate(pivoting);
    take_vertex(state);
    take_certificate(pivoting, backend);
    Statistics& statistics = solution_.statistics;
    statistics.iterations += pivoting.iterations;
    statistics.factorisations += backend.rebuilds();
    statistics.factor_entries_estimated = statistics.factor_entries_used =
        std::int64_t{state.rows()} * state.positions();
  }

  /// The guess is nearly optimal, so the few wrong reduced costs are shifted rather than sent
  /// through a first phase that would forget it.
  [[nodiscard]] Status iterate(Pivoting& pivoting) const {
    if (options_.method == Method::primal) return optimise(pivoting, Algorithm::primal);
    return clean_up(pivoting, DualSimplex(pivoting, 5 * options_.dual_tolerance).run());
  }

  void take_vertex(const State& state) {
    const Basis basis = state.basis();
    std::vector<double> values = state.value;
    for (Index i = 0; i < state.rows(); ++i) values[state.basic[i]] = state.row[i].value;
    for (std::size_t k = 0; k < set_.columns.size(); ++k) {
      set_.status[set_.columns[k]] = basis.columns[k];
      solution_.values[set_.columns[k]] = values[k];
    }
    for (std::size_t k = 0; k < set_.rows.size(); ++k)
      set_.status[n_ + set_.rows[k]] = basis.rows[k];
  }

  void take_certificate(const Pivoting& pivoting, TableauBackend& backend) {
    const State& state = pivoting.state;
    const auto spread = [](const std::vector<double>& part, const std::vector<Index>& places,
                           Index size) {
      std::vector<double> whole(size);
      for (std::size_t k = 0; k < places.size(); ++k) whole[places[k]] = part[k];
      return whole;
    };
    solution_.ray.clear();
    solution_.row_duals.clear();
    if (solution_.status == Status::optimal) {
      solution_.row_duals =
          spread(backend.duals(state, state.original.cost), set_.rows, model_.rows());
    } else if (solution_.status == Status::infeasible) {
      const auto costs = spread(pivoting.certificate, state.basic, state.original.size());
      solution_.ray = spread(backend.duals(state, costs), set_.rows, model_.rows());
    } else if (solution_.status == Status::unbounded) {
      solution_.ray = spread(pivoting.certificate, set_.columns, n_);
    }
  }

  /// How far each variable is from spoiling the working set's proof.
  std::vector<double> margins() {
    const StageTimer timer("dense pricing");
    std::vector<double> margin(n_ + model_.rows(), infinity);
    if (solution_.status == Status::optimal) {
      price_columns(solution_.row_duals, 1, margin);
      price_rows(solution_.values, false, margin);
    } else if (solution_.status == Status::infeasible) {
      price_columns(solution_.ray, 0, margin);
    } else if (solution_.status == Status::unbounded) {
      price_rows(solution_.values, false, margin);
      price_rows(solution_.ray, true, margin);
    }
    ranks_.broadcast(std::span(margin));
    return margin;
  }

  void price_columns(std::span<const double> y, double cost_share, std::vector<double>& margin) {
    const std::vector<double> prices = model_.transposed_times(y);
    const double doubt = pricing_doubt(y);
    for (Index j = 0; j < n_; ++j) {
      if (model_.bounds(j).is_point()) continue;
      const double reduced = cost_share * model_.variables.cost[j] - prices[j];
      const double held = set_.status[j] == BasisStatus::at_upper ? -reduced : reduced;
      margin[j] = std::min(
          margin[j], (set_.status[j] == BasisStatus::at_zero ? -std::abs(held) : held) - doubt);
    }
  }

  void price_rows(std::span<const double> x, bool is_ray, std::vector<double>& margin) {
    const std::vector<double> activities = model_.times(x);
    const double doubt = pricing_doubt(x);
    for (Index i = 0; i < model_.rows(); ++i) {
      const Interval bounds =
          is_ray ? recession_cone(model_.bounds(n_ + i)) : model_.bounds(n_ + i);
      const double room = std::min(activities[i] - bounds.lower, bounds.upper - activities[i]);
      margin[n_ + i] = std::min(margin[n_ + i], room - doubt);
    }
  }

  void unscale() {
    const auto logicals = set_.status.begin() + n_;
    solution_.basis = {{set_.status.begin(), logicals}, {logicals, set_.status.end()}};
    for (Index j = 0; j < n_; ++j) {
      const BasisStatus status = set_.status[j];
      solution_.values[j] = status == BasisStatus::basic
                                ? solution_.values[j] * model_.unit[j]
                                : resting_value(column_bounds(model_.original(), j), status);
      if (solution_.status == Status::unbounded) solution_.ray[j] *= model_.unit[j];
    }
    std::vector<double>& by_row =
        solution_.status == Status::infeasible ? solution_.ray : solution_.row_duals;
    for (Index i = 0; i < std::ssize(by_row); ++i)
      by_row[i] *= model_.cost_unit / model_.unit[n_ + i];
    solution_.statistics.method = "dense simplex";
  }

  DenseModel& model_;
  const SimplexOptions& options_;
  Communicator& ranks_;
  Index n_;
  WorkingSet set_;
  Solution solution_;  ///< In scaled units until the end.
};

}  // namespace

bool suits(const Problem& problem) {
  const std::int64_t rows = problem.model.rows();
  const std::int64_t columns = problem.model.columns();
  return std::min(rows, columns) >= 100 && problem.entries() >= rows * columns / 5;
}

Solution solve(const Problem& problem, const SimplexOptions& options, const Basis& start,
               Communicator& ranks) {
  const std::vector<Index>& first = problem.shares.first;
  const Positions own =
      problem.shares.is_split()
          ? Positions{first[ranks.rank()], first[ranks.rank() + 1]}
          : Positions{0, problem.model.columns()}.share(ranks.rank(), ranks.size());
  DenseModel model(problem.model, own, ranks, options.threads);
  const Guess guess =
      start.empty() ? guess_basis(model, ranks, options.deadline) : guess_from(start, model);
  return Rounds(model, guess, options, ranks).run();
}

}  // namespace tercet::lp::dense
