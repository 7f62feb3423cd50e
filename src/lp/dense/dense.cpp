#include "lp/dense/dense.hpp"

#include <numeric>

#include "core/stage_timer.hpp"
#include "lp/dense/restricted.hpp"
#include "lp/dense/saved_state.hpp"

namespace tercet::lp::dense {
namespace {

/// Pricing in single precision is good to this share of the multipliers' norm. Anything nearer to
/// being needed is given to the tableau to decide.
constexpr double pricing_error = 1e-5;
/// Of one thread, for all the first-order steps.
constexpr double seconds_an_entry = 4e-8;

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

/// `part` at its `places` in a vector of zeros.
std::vector<double> spread(std::span<const double> part, std::span<const Index> places,
                           Index size) {
  std::vector<double> whole(size);
  for (std::size_t k = 0; k < places.size(); ++k) whole[places[k]] = part[k];
  return whole;
}

class Rounds {
 public:
  Rounds(DenseModel& model, const SimplexOptions& options, Communicator& ranks)
      : model_(model),
        options_(options),
        ranks_(ranks),
        n_(model.columns()),
        saver_(options.saves, 0) {}

  Solution run(const Basis& start) && {
    solution_.status = Status::time_limit;
    Statistics& statistics = solution_.statistics;
    statistics.method = "dense simplex";
    if (choose_working_set(start)) {
      do {
        solve_working_set();
      } while (set_.grow(margins()));
      unscale();
    }
    statistics.swept_entries = ranks_.allreduce_value(model_.swept_entries(), Reduction::sum);
    return std::move(solution_);
  }

 private:
  /// False if the run has to stop first.
  bool choose_working_set(const Basis& start) {
    SavedState saved = SavedState::unpacked(options_.saves.saved(0));
    set_ = std::move(saved.set);
    solution_.statistics.earlier_iterations = set_.iterations;
    if (!set_.status.empty()) return true;
    const std::optional<Guess> guess =
        start.empty() ? first_order_guess(saved.point) : guess_from(start, model_);
    if (!guess) return false;
    const StageTimer timer("dense pricing");
    solution_.statistics.first_order_iterations = guess->steps;
    set_ = WorkingSet::around(*guess, n_);
    return true;
  }

  std::optional<Guess> first_order_guess(const GradientPoint& saved) {
    const bool gains = options_.repays_a_device(seconds_an_entry * model_.rows() * n_, ranks_);
    const Index moved = model_.sweep_on(options_.devices_for(gains));
    solution_.statistics.set_device_share(moved, model_.own().size());
    std::optional<Guess> guess = guess_basis(model_, saved, options_, saver_, ranks_);
    model_.sweep_on({});  // the tableau needs the room more than a few passes of pricing do
    return guess;
  }

  void solve_working_set() {
    std::vector<double>& values = solution_.values;
    values.resize(n_);
    for (Index j = 0; j < n_; ++j) values[j] = resting_value(model_.bounds(j), set_.status[j]);
    for (const Index j : set_.columns) values[j] = 0;
    const Solution inner = solve_restricted(model_, set_, values, options_, saver_, ranks_);
    set_.take_inner_basis(inner.basis, inner.statistics.iterations);
    for (std::size_t k = 0; k < set_.columns.size(); ++k) values[set_.columns[k]] = inner.values[k];
    solution_.statistics.add(inner.statistics);
    solution_.status = inner.status;
    solution_.ray.clear();
    solution_.row_duals.clear();
    if (inner.status == Status::optimal) {
      solution_.row_duals = spread(inner.row_duals, set_.rows, model_.rows());
    } else if (inner.status == Status::infeasible) {
      solution_.ray = spread(inner.ray, set_.rows, model_.rows());
    } else if (inner.status == Status::unbounded) {
      solution_.ray = spread(inner.ray, set_.columns, n_);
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
    const std::vector<double> activities =
        model_.times(x.subspan(model_.own().first, model_.own().size()));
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
  }

  DenseModel& model_;
  const SimplexOptions& options_;
  Communicator& ranks_;
  Index n_;
  Saver saver_;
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
  return Rounds(model, options, ranks).run(start);
}

}  // namespace tercet::lp::dense
