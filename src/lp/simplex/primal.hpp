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

/// The bounded primal simplex with steepest-edge pricing. While basic variables are out of bounds
/// it minimises their total violation, with a little of the true cost mixed in, and its ratio test
/// passes the points where they come into bounds.
class PrimalSimplex {
 public:
  static constexpr double usual_perturbation = 1e-6;

  /// Each variable's bounds are widened by about `perturbation` when it is first basic, against
  /// stalling.
  PrimalSimplex(Pivoting& pivoting, double perturbation);

  /// The result holds for the working bounds, which are never narrower than the true ones.
  Status run();

 private:
  void refresh();
  void classify_rows();
  void widen_bounds(Index j);
  void rank_position(Index position);
  std::optional<Status> iterate();
  std::optional<Status> conclude();
  const Breakpoint* ratio_test(SparseView column, const Entering& entering, double move);
  std::optional<Status> handle_empty_ratio_test(SparseView column, Index position, double move);
  Entering next_superbasic();
  void flip(SparseView column, Index position, double move);
  bool pivot(SparseView column, const Entering& entering, const Breakpoint& chosen);
  void set_aside(Index position);
  void move_rows(SparseView column, double step);
  void exchange(Index i, Index position, bool at_upper);
  void drop_penalties(SparseView column);

  Pivoting& pivoting_;
  State& state_;
  Backend& backend_;
  double perturbation_;
  std::vector<char> widened_;
  /// By row: -1 if taken to be below its lower bound, +1 above its upper, otherwise 0. This is
  /// also what the variable adds to its cost.
  std::vector<int> penalty_;
  Index penalised_ = 0;
  double cost_share_ = 1e-3;  ///< Of the true cost, while any row is penalised.
  bool in_phase_one_ = false;
  Ranking ranking_;
  Breakpoints breakpoints_;
  PackedVector cost_changes_;
  Index pushed_up_to_ = 0;
  int refusals_ = 0;  ///< Columns set aside since the last pivot.
};

}  // namespace tercet::lp
