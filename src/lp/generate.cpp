#include "lp/generate.hpp"

#include <cmath>

#include "core/random.hpp"
#include "lp/interval.hpp"

namespace tercet::lp {
namespace {

double whole_between(Random& random, int low, int high) {
  return low + static_cast<double>(random.below(high - low + 1));
}

void add_column_data(Model& model, double cost, Interval bounds) {
  model.cost.push_back(cost);
  model.column_lower.push_back(bounds.lower);
  model.column_upper.push_back(bounds.upper);
}

void add_row_data(Model& model, Interval bounds) {
  model.row_lower.push_back(bounds.lower);
  model.row_upper.push_back(bounds.upper);
}

/// Picks a point and duals first, then bounds and costs for which they are complementary. All the
/// numbers are small integers times powers of two, so the optimum is exact.
class Construction {
 public:
  explicit Construction(const Recipe& recipe) : recipe_(recipe), random_(recipe.seed) {}

  Generated build() && {
    fill_matrix();
    std::vector<double> x(recipe_.columns);
    std::vector<double> activities(recipe_.rows);
    for (Index j = 0; j < recipe_.columns; ++j) {
      x[j] = random_.chance(0.4) ? 0 : whole_between(random_, -3, 9);
      model_.matrix.column(j).add_to(activities, x[j]);
    }
    for (const double activity : activities) {
      const Support row = support(activity, 0.7);
      add_row_data(model_, row.bounds);
      duals_.push_back(row.dual);
    }
    double optimum = model_.offset = whole_between(random_, -5, 5);
    for (Index j = 0; j < recipe_.columns; ++j) {
      const Support column = support(x[j], std::max(0.3, 1 - 0.7 * recipe_.rows / recipe_.columns));
      add_column_data(model_, model_.matrix.column(j).dot(duals_) + column.dual, column.bounds);
      optimum += model_.cost[j] * x[j];
    }
    if (recipe_.status == Status::infeasible) demand_less_than(optimum);
    if (recipe_.status == Status::unbounded) add_endless_gain();
    scale();
    return {std::move(model_), optimum};
  }

 private:
  struct Support {
    Interval bounds;
    double dual = 0;
  };

  /// One entry in each of a few equal bands of rows, so that none comes twice.
  void fill_matrix() {
    const std::int64_t rows = model_.matrix.rows = recipe_.rows;
    for (Index j = 0; j < recipe_.columns; ++j) {
      const auto wanted = std::llround(recipe_.entries_per_column * random_.uniform(0.3, 1.7));
      const std::int64_t count =
          recipe_.entries_per_column >= rows ? rows : std::min<std::int64_t>(rows, wanted);
      for (std::int64_t band = 0; band < count; ++band) {
        const std::int64_t first = band * rows / count;
        const std::int64_t width = (band + 1) * rows / count - first;
        const double size = random_.chance(0.4) ? 1 : whole_between(random_, 1, 9);
        model_.matrix.push(static_cast<Index>(first + random_.below(width)),
                           random_.chance(0.4) ? -size : size);
      }
      model_.matrix.end_column();
    }
  }

  double room() {
    if (random_.chance(recipe_.degeneracy)) return 0;
    return random_.chance(0.6) ? infinity : whole_between(random_, 1, 20);
  }

  /// Bounds that hold `value`, and a dual that they support.
  Support support(double value, double chance_of_resting) {
    Support result{{value - room(), value + room()}};
    if (!random_.chance(chance_of_resting)) return result;
    const double size = random_.chance(recipe_.degeneracy) ? 0 : whole_between(random_, 1, 9);
    const bool at_lower = random_.chance(0.6);
    (at_lower ? result.bounds.lower : result.bounds.upper) = value;
    result.dual = at_lower ? size : -size;
    if (random_.chance(0.2)) result.bounds = point(value);
    return result;
  }

  /// A row that asks for a better objective than the optimum.
  void demand_less_than(double optimum) {
    SparseMatrix by_rows = model_.matrix.transposed();
    for (Index j = 0; j < model_.columns(); ++j) {
      if (model_.cost[j] != 0) by_rows.push(j, model_.cost[j]);
    }
    by_rows.end_column();
    model_.matrix = by_rows.transposed();
    add_row_data(model_,
                 {-infinity, optimum - model_.offset - 1 - std::floor(std::abs(optimum) / 64)});
  }

  /// A column that undoes a few others at a profit; they lose their upper bounds.
  void add_endless_gain() {
    std::vector<double> entries(model_.rows());
    double cost = -1;
    for (int part = 0; part < 3; ++part) {
      const auto j = static_cast<Index>(random_.below(model_.columns()));
      model_.matrix.column(j).add_to(entries, -1);
      model_.column_upper[j] = infinity;
      cost -= model_.cost[j];
    }
    for (Index i = 0; i < model_.rows(); ++i) {
      if (entries[i] != 0) model_.matrix.push(i, entries[i]);
    }
    model_.matrix.end_column();
    add_column_data(model_, cost, {0, infinity});
  }

  void scale() {
    const auto factor = [&] {
      return std::exp2(whole_between(random_, -recipe_.scale_exponent, recipe_.scale_exponent));
    };
    std::vector<double> row_factors(model_.rows());
    for (Index i = 0; i < model_.rows(); ++i) {
      row_factors[i] = factor();
      model_.row_lower[i] *= row_factors[i];
      model_.row_upper[i] *= row_factors[i];
    }
    SparseMatrix& matrix = model_.matrix;
    for (Index j = 0; j < model_.columns(); ++j) {
      const double column_factor = factor();
      model_.cost[j] *= column_factor;
      model_.column_lower[j] /= column_factor;
      model_.column_upper[j] /= column_factor;
      for (Index k = matrix.start[j]; k < matrix.start[j + 1]; ++k) {
        matrix.value[k] *= column_factor * row_factors[matrix.index[k]];
      }
    }
  }

  const Recipe& recipe_;
  Random random_;
  Model model_;
  std::vector<double> duals_;
};

}  // namespace

Generated generate(const Recipe& recipe) { return Construction(recipe).build(); }

Model generate_dense(Index rows, Index columns, double negative_share, std::uint64_t seed) {
  Random random(seed);
  Model model;
  model.matrix.rows = rows;
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i + 1 < rows; ++i) {
      const double size = whole_between(random, 1, 1000);
      model.matrix.push(i, random.chance(negative_share) ? -size : size);
    }
    model.matrix.push(rows - 1, 1);
    model.matrix.end_column();
    add_column_data(model, -whole_between(random, 1, 1000), {0, infinity});
  }
  for (Index i = 0; i + 1 < rows; ++i) {
    add_row_data(model, {-infinity, whole_between(random, 50'000, 100'000)});
  }
  add_row_data(model, {-infinity, 100.0 * columns});
  return model;
}

}  // namespace tercet::lp
