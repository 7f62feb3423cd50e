#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lp/factor/packed_vector.hpp"
#include "lp/simplex/breakpoints.hpp"
#include "lp/simplex/pivoting.hpp"
#include "lp/simplex/ranking.hpp"
#include "lp/solution.hpp"

namespace tercet::lp {

/// The bounded dual simplex with steepest-edge pricing and the bound-flipping ratio test.
class DualSimplex {
 public:
  static constexpr double usual_perturbation = 5e-7;

  /// Against stalling, each variable's cost moves by about `perturbation` when it is first
  /// nonbasic, in the direction that keeps it so. With zero, that waits for a stall.
  DualSimplex(Pivoting& pivoting, double perturbation);

  /// Phase one: minimises the dual infeasibilities, by solving the model with a unit box for
  /// bounds.
  void reach_dual_feasibility();

  /// Starts from any dual point, not only the basis's own: `residuals` gives, by row, the reduced
  /// cost of each basic variable there. A column's cost is shifted by as much. A logical is held at
  /// the bound that the sign implies, until it leaves or a step brings its residual to zero.
  void start_from(std::span<const double> residuals);

  /// Phase two. Costs are shifted where that is needed for dual feasibility, so `optimal` holds for
  /// the working costs. Never returns `unbounded`.
  Status run();

 private:
  /// Row `i`, whose variable is to fall (sign +1) or rise (sign -1) to a bound.
  struct Leaving {
    Index i;
    double sign;
    const PivotRow& row;
  };

  void refresh();
  void remove_dual_infeasibilities();
  void perturb_cost(Index position);
  void hold(Index i);
  void rank_row(Index i);
  std::optional<Status> iterate();
  std::optional<Status> conclude();
  bool push_residual();
  const Breakpoint* ratio_test(const Leaving& leaving, double slope);
  bool release_before(const Leaving& leaving, const Breakpoint* chosen);
  bool pivot(const Leaving& leaving, const Breakpoint& chosen);
  void exchange(const Leaving& leaving, Index position, double dual_step);
  void flip_bounds(std::span<const Breakpoint> passed, double step);
  std::optional<Status> handle_empty_ratio_test(const Leaving& leaving);
  void handle_bad_pivot(Index i);
  [[nodiscard]] double rounding_allowance() const;

  Pivoting& pivoting_;
  State& state_;
  Backend& backend_;
  double perturbation_;
  double usual_tolerance_;
  std::vector<char> perturbed_;
  std::vector<double> residual_;  ///< By variable; taken out of its working cost.
  std::vector<Index> held_rows_;
  Ranking ranking_;
  Breakpoints breakpoints_;
  PackedVector flips_;
  /// After start_from(), a reduced cost of the wrong sign is the estimate's error, not a reason to
  /// flip.
  bool flips_at_refresh_ = true;
  int refusals_ = 0;  ///< Rows set aside since the last pivot.
};

}  // namespace tercet::lp
