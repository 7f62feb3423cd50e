#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "lp/model.hpp"

namespace tercet::lp {

/// A step length at which the objective's slope changes: a reduced cost reaches zero in the dual
/// simplex, or a basic variable reaches a bound in the primal.
struct Breakpoint {
  double ratio;  ///< slack / size: the step that reaches it.
  double slack;  ///< May be slightly negative.
  double size;   ///< Of the pivot; positive.
  double drop;   ///< What passing it takes from the slope; infinite if it cannot be passed.
  Index index;
  Index side;  ///< The caller's, +1 or -1.
};

/// The ratio test of both methods. It takes the long step, past breakpoints for as long as the
/// objective improves, and Harris's choice of the largest pivot among those that a tolerance cannot
/// tell apart (Koberstein, 2005).
class Breakpoints {
 public:
  /// `slope` is the objective's rate of improvement at step zero.
  void start(double slope, double tolerance);

  /// No breakpoint with slack > limit() * size can be chosen, so callers skip most of them.
  [[nodiscard]] double limit() const { return limit_; }

  void add(Index index, Index side, double slack, double size, double range) {
    add({slack / size, slack, size, size * range, index, side});
  }
  void add(const Breakpoint& point);

  /// The few that could still be chosen, whatever others are added.
  std::span<const Breakpoint> survivors();

  /// Null if the slope stays positive past them all.
  const Breakpoint* choose();

  /// Those that the chosen step passes.
  [[nodiscard]] std::span<const Breakpoint> passed() const { return {points_.data(), passed_}; }

 private:
  /// Breakpoints that are tied within the tolerance: those from `first` to the next group.
  struct Group {
    std::size_t first;
    std::size_t largest;
  };

  [[nodiscard]] double relaxed_ratio(const Breakpoint& point) const;
  void drop_beyond_limit();
  void sort_and_prune();
  bool form_groups();

  double slope_ = 0;
  double tolerance_ = 0;
  double limit_ = 0;
  std::size_t prune_at_ = 0;
  std::size_t passed_ = 0;
  std::vector<Breakpoint> points_;
  std::vector<double> reach_;
  std::vector<Group> groups_;
};

}  // namespace tercet::lp
