#include "lp/answer/check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/stage_timer.hpp"
#include "lp/interval.hpp"

namespace tercet::lp {
namespace {

/// A sum may be off by the limit times one, plus this share of its terms' magnitudes.
constexpr double weight_of_terms = 1e-3;
/// Below this share of its terms' magnitudes, a sum is rounding error.
constexpr double rounding = 1e-11;
/// A reduced cost this small says nothing about which bound is active.
constexpr double negligible_dual = 1e-8;
constexpr Index entries_worth_threads = 200'000;

/// A matrix-vector product, and for each of its sums the magnitudes of the terms, added up.
struct Product {
  explicit Product(Index size) : value(size), magnitude(size) {}

  void join(Communicator& sharers) {
    sharers.allreduce(value, Reduction::sum);
    sharers.allreduce(magnitude, Reduction::sum);
  }

  std::vector<double> value;
  std::vector<double> magnitude;
};

double relative(double error, double magnitude) {
  return error / (1 + weight_of_terms * magnitude);
}

/// The bound that a dual of this sign presses on.
double supporting_bound(Interval bounds, double dual) {
  return dual > 0 ? bounds.lower : bounds.upper;
}

bool are_finite(const std::vector<double>& numbers, Index count) {
  return std::cmp_equal(numbers.size(), count) &&
         std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

/// Scales the ray to a largest entry of one, and clears what is only rounding error beside that.
void normalise_ray(std::vector<double>& ray) {
  double largest = 0;
  for (const double entry : ray) largest = std::max(largest, std::abs(entry));
  for (double& entry : ray) entry = std::abs(entry) > 1e-16 * largest ? entry / largest : 0;
}

/// What a ray gains, beside what it violates.
struct RayBalance {
  void gain(double term) {
    total += term;
    magnitude += std::abs(term);
  }
  void violate(double amount, double terms) { leak += amount > rounding * terms ? amount : 0; }
  [[nodiscard]] double residual() const {
    return total > 0.01 * rounding * magnitude ? leak / total : infinity;
  }

  double total = 0;
  double magnitude = 0;
  double leak = 0;
};

class Checker {
 public:
  Checker(const Model& model, Solution& solution, Communicator& sharers, int threads)
      : model_(model),
        solution_(solution),
        sharers_(sharers),
        threads_(model.matrix.entries() >= entries_worth_threads ? threads : 1) {}

  Residuals run() {
    const Status status = solution_.status;
    const bool has_point = are_finite(solution_.values, model_.columns());
    if (status == Status::optimal && has_point && are_finite(solution_.row_duals, model_.rows())) {
      check_point();
      check_duals();
    } else if (status == Status::infeasible && are_finite(solution_.ray, model_.rows())) {
      check_farkas_ray();
    } else if (status == Status::unbounded && has_point &&
               are_finite(solution_.ray, model_.columns())) {
      check_point();
      check_improving_ray();
    } else {
      return {infinity, infinity, infinity, infinity};
    }
    return residuals_;
  }

 private:
  [[nodiscard]] Product times(const std::vector<double>& x) const {
    Product product(model_.rows());
    for (Index j = 0; j < model_.columns(); ++j) {
      if (x[j] == 0) continue;
      const SparseView column = model_.matrix.column(j);
      for (Index k = 0; k < column.size(); ++k) {
        product.value[column.index[k]] += column.value[k] * x[j];
        product.magnitude[column.index[k]] += std::abs(column.value[k] * x[j]);
      }
    }
    product.join(sharers_);
    return product;
  }

  [[nodiscard]] Product transposed_times(const std::vector<double>& y) const {
    Product product(model_.columns());
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads_)
    for (Index j = 0; j < model_.columns(); ++j) {
      const SparseView column = model_.matrix.column(j);
      double sum = 0;
      double magnitude = 0;
#pragma omp simd reduction(+ : sum, magnitude)
      for (Index k = 0; k < column.size(); ++k) {
        sum += column.value[k] * y[column.index[k]];
        magnitude += std::abs(column.value[k] * y[column.index[k]]);
      }
      product.value[j] = sum;
      product.magnitude[j] = magnitude;
    }
    product.join(sharers_);
    return product;
  }

  void check_point() {
    const auto note = [&](Interval bounds, double value, double magnitude) {
      residuals_.primal = std::max(residuals_.primal, relative(bounds.distance(value), magnitude));
    };
    solution_.objective = model_.offset;
    for (Index j = 0; j < model_.columns(); ++j) {
      const double x = solution_.values[j];
      note(column_bounds(model_, j), x, std::abs(x));
      solution_.objective += model_.cost[j] * x;
      objective_magnitude_ += std::abs(model_.cost[j] * x);
    }
    Product activities = times(solution_.values);
    for (Index i = 0; i < model_.rows(); ++i) {
      note(row_bounds(model_, i), activities.value[i], activities.magnitude[i]);
    }
    solution_.activities = std::move(activities.value);
  }

  /// The gap is the sum, over rows and columns, of dual times distance from the supporting bound.
  void check_duals() {
    double gap = 0;
    const auto note = [&](Interval bounds, double value, double dual, double magnitude) {
      const double bound = supporting_bound(bounds, dual);
      const double size = relative(std::abs(dual), magnitude);
      if (std::isinf(bound)) {
        residuals_.dual = std::max(residuals_.dual, size);
      } else if (size > negligible_dual) {
        gap += std::abs(dual * (value - bound));
      }
    };
    const Product prices = transposed_times(solution_.row_duals);
    solution_.reduced_costs.resize(model_.columns());
    for (Index j = 0; j < model_.columns(); ++j) {
      const double reduced = solution_.reduced_costs[j] = model_.cost[j] - prices.value[j];
      note(column_bounds(model_, j), solution_.values[j], reduced, prices.magnitude[j]);
    }
    for (Index i = 0; i < model_.rows(); ++i) {
      note(row_bounds(model_, i), solution_.activities[i], solution_.row_duals[i], 0);
    }
    residuals_.gap =
        gap / (1 + std::abs(solution_.objective) + weight_of_terms * objective_magnitude_);
  }

  void check_farkas_ray() {
    std::vector<double>& y = solution_.ray;
    normalise_ray(y);
    RayBalance balance;
    for (Index i = 0; i < model_.rows(); ++i) {
      const double bound = supporting_bound(row_bounds(model_, i), y[i]);
      if (std::isinf(bound)) y[i] = 0;
      if (y[i] != 0) balance.gain(y[i] * bound);
    }
    const Product prices = transposed_times(y);
    for (Index j = 0; j < model_.columns(); ++j) {
      const double reduced = -prices.value[j];
      const double bound = supporting_bound(column_bounds(model_, j), reduced);
      if (std::isinf(bound)) {
        balance.violate(std::abs(reduced), prices.magnitude[j]);
      } else if (std::abs(reduced) > 1e-3 * rounding * prices.magnitude[j]) {
        balance.gain(reduced * bound);
      }
    }
    residuals_.ray = balance.residual();
  }

  void check_improving_ray() {
    std::vector<double>& ray = solution_.ray;
    normalise_ray(ray);
    RayBalance balance;
    for (Index j = 0; j < model_.columns(); ++j) {
      ray[j] = recession_cone(column_bounds(model_, j)).nearest(ray[j]);
      balance.gain(-model_.cost[j] * ray[j]);
    }
    const Product rates = times(ray);
    for (Index i = 0; i < model_.rows(); ++i) {
      balance.violate(recession_cone(row_bounds(model_, i)).distance(rates.value[i]),
                      rates.magnitude[i]);
    }
    residuals_.ray = balance.residual();
  }

  const Model& model_;
  Solution& solution_;
  Communicator& sharers_;
  int threads_;
  Residuals residuals_;
  double objective_magnitude_ = 0;
};

}  // namespace

Residuals check(const Model& model, Solution& solution, Communicator& sharers, int threads) {
  const StageTimer timer("check");
  return Checker(model, solution, sharers, threads).run();
}

}  // namespace tercet::lp
