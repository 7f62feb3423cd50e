#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "lp/simplex/backend.hpp"
#include "lp/simplex/breakpoints.hpp"
#include "lp/simplex/state.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

struct Tolerances {
  double primal = 1e-7;
  double dual = 1e-7;
};

/// The best candidate to enter in the primal simplex.
struct Entering {
  Index position = -1;
  float merit = 0;
  double reduced = 0;
};

/// Keeps the state's nonbasic list down to the variables that are likely to enter.
class Shortlist {
 public:
  virtual ~Shortlist() = default;
  /// Rewrites the list, with the most attractive variable in it, and restarts the back end.
  virtual void choose(Edges edges) = 0;
  /// Whether any variable outside the list refutes this proof of infeasibility. If so, the next
  /// choice includes some.
  virtual bool admit_blockers(std::span<const double> certificate) = 0;
  [[nodiscard]] virtual std::int64_t pivots_between_choices() const = 0;
  [[nodiscard]] virtual std::int64_t work() const = 0;
};

/// What the two methods share: the vertex, the back end, the ranks that split the columns, and the
/// count of work. Every collective of an iteration is here.
class Pivoting {
 public:
  /// Told the work so far, says whether to go on. The ranks stop together if any is told to.
  using Referee = std::function<bool(std::int64_t work)>;

  Pivoting(State& vertex, Backend& tableau, Communicator& team, Referee referee);

  /// Factorises, unless the factors are new. Returns whether the basis had to be repaired.
  bool factorise();
  /// Factorises, and begins a run of one method.
  void begin(Edges edges);
  [[nodiscard]] Edges edges() const { return edges_; }
  /// Leaves them complete on every rank. Chooses the shortlist first, if there is one.
  void compute_reduced_costs();

  /// Factorises if the factors are worn. Returns whether values and reduced costs are due to be
  /// computed afresh.
  bool maintain();
  void note_refresh() { pivots_since_refresh_ = 0; }
  [[nodiscard]] bool is_fresh() const { return pivots_since_refresh_ == 0; }

  /// Whether a pivot, as found in the row and in the column, can be trusted. With fresh factors
  /// there is no better figure to be had, so more is allowed.
  [[nodiscard]] bool pivots_agree(double in_row, double in_column) const;

  /// With no `slack` in its ratio test, a pivot is degenerate: it leaves the objective as it was.
  void note_pivot(double slack);
  /// True once for each long run of degenerate pivots.
  bool is_stalling();
  /// A step that moves a variable or a dual to a bound, and leaves the basis as it is.
  void note_flip() {
    ++flips;
    ++pivots_since_refresh_;
  }
  void count_work(std::int64_t cycles) { work_ += cycles; }
  [[nodiscard]] std::int64_t work() const;
  /// Asks the referee now and then.
  bool may_continue();
  bool may_continue_now();
  /// Why a run may not continue, if so.
  [[nodiscard]] std::optional<Status> stop() const { return stop_; }

  /// Gives every rank the breakpoints of all.
  void merge(Breakpoints& breakpoints, double slope);
  Entering best_of(const Entering& mine);
  /// The entry of a row at a position, from the rank that owns it.
  double entry_of(const PivotRow& row, Index position);

  /// In [1, 2), and the same on every rank.
  double random_factor() { return random_.uniform(1, 2); }
  void seed(unsigned value) { random_ = Random(value); }

  State& state;
  Backend& backend;
  Communicator& ranks;
  Shortlist* shortlist = nullptr;
  Tolerances tolerances;
  /// Called between iterations, each time that the referee has been asked; with true, for the
  /// last time.
  std::function<void(bool stops)> observer;
  std::int64_t iterations = 0;
  std::int64_t flips = 0;
  std::int64_t factorisations = 0;

  /// When a method finds no feasible point: weights w by row such that B^-T w is a Farkas ray.
  /// When it finds no bound: the direction, by variable.
  std::vector<double> certificate;

 private:
  Referee referee_;
  Random random_{0};
  std::int64_t work_ = 0;
  std::int64_t calls_ = 0;
  std::int64_t pivots_since_refresh_ = 0;
  int degenerate_pivots_ = 0;
  Edges edges_ = Edges::dual;
  std::optional<Status> stop_;
  bool factors_are_new_ = false;
};

}  // namespace tercet::lp
