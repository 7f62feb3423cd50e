// PDHG with the adaptive step, the restarts to the average and the primal weight of PDLP
// (Applegate et al., 2021).

#include "lp/dense/first_order.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/stage_timer.hpp"
#include "lp/dense/saved_state.hpp"

namespace tercet::lp::dense {
namespace {

using Vector = std::vector<double>;

/// Before this, the guess may stand still only because the steps have not yet reached it.
constexpr int least_steps = 96;
constexpr int most_steps = 800;

/// Epochs grow, since an average damps only the rotations that are shorter than it.
int epoch_after(int steps) { return std::max(std::clamp(steps, 8, 32), steps / 4); }

/// What an epoch did, over all ranks.
struct EpochCounts {
  /// Each change stands for some five pivots, of which another epoch would save a third. Costs are
  /// in swept entries: a tableau's costs four, and a row of a reduction a hundred at each level.
  [[nodiscard]] bool another_would_pay(int steps, Index rows, int ranks) const {
    const double reduction = 100 * std::log2(ranks) * rows;
    const double pivot_alone = 4 * loose * std::min<double>(loose, rows);
    const double pivot = std::min(pivot_alone, pivot_alone / ranks + 2 * reduction);
    return 5.0 / 3 * changes * pivot > swept_entries / ranks + steps * reduction;
  }

  double loose = 0;    ///< The columns that are off their bounds ...
  double changes = 0;  ///< ... and those that have joined or left them.
  double swept_entries = 0;
  double stops = 0;  ///< Ranks that have to stop ...
  double saves = 0;  ///< ... or want a save.
};

EpochCounts summed(EpochCounts counts, Communicator& ranks) {
  auto numbers = std::bit_cast<std::array<double, 5>>(counts);
  ranks.allreduce(numbers, Reduction::sum);  // exact, as they are whole
  return std::bit_cast<EpochCounts>(numbers);
}

double inner(std::span<const double> a, std::span<const double> b) {
  return kernels().doubles.dot(a.data(), b.data(), a.size());
}

double squared_distance(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus{},
                               [](double p, double q) { return (p - q) * (p - q); });
}

/// Entries of mostly one sign give A one huge singular value, which would cap the step. That part,
/// u v' with u a unit vector and v = A' u, is taken out and put back through a further variable t:
///
///     A x = (A - u v') x + link u t,    where (v' x - link t) link / |v| = 0.
///
/// `link` gives the new row and column the size of the others.
struct Deflation {
  Deflation(DenseModel& model, Communicator& ranks)
      : u(model.rows(), 1),
        v(model.own().size()),
        link(std::pow(1.0 * model.rows() * model.columns(), 0.25)) {
    constexpr int most_power_steps = 4;
    Vector next = u;
    double size = 0;
    for (int step = 0; step < most_power_steps; ++step) {
      const double length = std::sqrt(inner(next, next)) + 1e-300;
      std::ranges::transform(next, u.begin(), [=](double entry) { return entry / length; });
      next = model.sweep(model.probing_all(1), u, v);
      sum_alike(next, ranks);
      size = std::sqrt(std::abs(inner(next, u)));
      if (ranks.broadcast_value(std::sqrt(inner(next, next)) < 1.001 * size * size)) break;
    }
    row_factor = link / std::max(size, link);
  }

  Vector u;
  Vector v;  ///< At this rank's columns.
  double link;
  double row_factor = 0;
};

/// The last entry of each vector belongs to the deflation's variable or row. A rank keeps x only at
/// its own columns, and numbers them from zero.
struct Iterate {
  /// Moves the share `weight` of the way to `other`.
  void blend(const Iterate& other, double weight) {
    for (const auto part : {&Iterate::x, &Iterate::y, &Iterate::activity}) {
      std::ranges::transform(this->*part, other.*part, (this->*part).begin(),
                             [=](double old, double now) { return old + weight * (now - old); });
    }
  }

  Vector x;
  Vector y;
  Vector activity;
};

class HybridGradient {
 public:
  HybridGradient(DenseModel& model, Communicator& ranks)
      : model_(model),
        ranks_(ranks),
        m_(model.rows()),
        n_(model.columns()),
        own_(model.own()),
        deflation_(model, ranks),
        now_{Vector(own_.size() + 1), Vector(m_ + 1), {}},
        wakes_at_(own_.size()),
        step_(1 / (std::sqrt(m_) + std::sqrt(n_))) {
    for (Index k = 0; k < own_.size(); ++k) now_.x[k] = model.bounds(own_.first + k).nearest(0);
    now_.activity = model.times(own_x());
    now_.activity.push_back(0);
    now_.x.back() =
        ranks.allreduce_value(inner(deflation_.v, own_x()), Reduction::sum) / deflation_.link;
    weight_ = first_weight();
  }

  [[nodiscard]] int steps() const { return steps_; }

  void go_on_from(const GradientPoint& saved) {
    std::copy_n(saved.x.begin() + own_.first, own_.size(), now_.x.begin());
    now_.x.back() = saved.x.back();
    now_.y = saved.y;
    now_.activity = saved.activity;
    step_ = saved.step;
    weight_ = saved.weight;
    steps_ = saved.steps;
  }

  /// Collective.
  [[nodiscard]] GradientPoint point_reached() const {
    Vector x = model_.joined(own_x());
    x.push_back(now_.x.back());
    return {std::move(x), now_.y, now_.activity, step_, weight_, steps_};
  }

  /// Takes this many steps, or fewer if the deadline passes, and restarts from their average.
  void run_epoch(int steps, const Deadline& deadline) {
    const Iterate start = now_;
    Iterate average = now_;
    for (int k = 1; k <= steps; ++k) {
      step();
      average.blend(now_, 1.0 / k);
      if (k % 32 == 0 && k < steps && ranks_.any(deadline.passed())) break;
    }
    travelled_ += std::sqrt(squared_distance(now_.y, average.y));
    for (Index k = 0; k < own_.size(); ++k) {
      if (average.x[k] != now_.x[k]) wakes_at_[k] = 0;
    }
    now_ = std::move(average);
    const double primal =
        ranks_.allreduce_value(squared_distance(own_x(), start.x), Reduction::sum);
    const double dual = squared_distance(std::span(now_.y).first(m_), start.y);
    if (primal > 0 && dual > 0) weight_ = std::sqrt(weight_ * std::sqrt(dual / primal));
  }

  /// For each of this rank's columns, whether it is off its bounds.
  [[nodiscard]] std::vector<std::uint8_t> loose_variables() const {
    std::vector<std::uint8_t> loose(own_.size());
    for (Index k = 0; k < own_.size(); ++k) loose[k] = room(own_.first + k, now_.x[k]) > 0 ? 1 : 0;
    return loose;
  }

  Guess guess() {
    // Weighs distance from the bounds against reduced cost, as three of the method's steps would.
    const double exchange_rate = weight_ * 0.3 * (std::sqrt(m_) + std::sqrt(n_));
    const double shift = price_shift();
    Vector scores(own_.size());
    model_.sweep(model_.probing_all(0), now_.y, scores);
    for (Index k = 0; k < own_.size(); ++k) {
      scores[k] = exchange_rate * room(own_.first + k, now_.x[k]) -
                  std::abs(shifted_cost(k, shift) - scores[k]);
    }
    Guess guess{model_.joined(scores), {}};
    Vector values = model_.joined(own_x());
    for (Index i = 0; i < m_; ++i) {
      values.push_back(now_.activity[i]);
      guess.score.push_back(room(n_ + i, now_.activity[i]) -
                            std::abs(now_.y[i]) * exchange_rate / (weight_ * weight_));
    }
    for (Vector* by_variable : {&guess.score, &values}) {
      ranks_.broadcast(std::span(*by_variable).subspan(n_));
    }
    for (Index k = 0; k < n_ + m_; ++k) {
      if (std::isnan(guess.score[k])) guess.score[k] = k < n_ ? -1 : 1;
      guess.rest.push_back(nearer_side(model_.bounds(k), values[k]));
    }
    return guess;
  }

 private:
  [[nodiscard]] std::span<const double> own_x() const {
    return std::span(now_.x).first(own_.size());
  }

  [[nodiscard]] double room(Index variable, double value) const {
    const Interval bounds = model_.bounds(variable);
    return std::min(value - bounds.lower, bounds.upper - value);
  }

  /// The ratio of the costs' norm to the bounds', which outliers must not sway. Costs are near one.
  [[nodiscard]] double first_weight() const {
    Vector distances;
    for (Index i = 0; i < m_; ++i) distances.push_back(room(n_ + i, now_.activity[i]));
    double typical = typical_magnitude(distances);
    if (typical == 0) typical = std::max(typical_magnitude(model_.variables.upper), 1.0);
    return std::sqrt(1.0 * n_ / m_) / typical;
  }

  /// Times v_j, what the deflation adds to column j's reduced cost.
  [[nodiscard]] double price_shift() const {
    return inner(deflation_.u, now_.y) - deflation_.row_factor * now_.y[m_];
  }

  /// Less its price, the reduced cost of this rank's column k.
  [[nodiscard]] double shifted_cost(Index k, double shift) const {
    return model_.variables.cost[own_.first + k] + shift * deflation_.v[k];
  }

  /// Moves x. Returns the change of the activities, and then the move's squared length.
  ///
  /// A column that is pressed against a bound sleeps until y has travelled as far as its reduced
  /// cost is large: in all but a contrived direction, that is too little to free it.
  Vector primal_step() {
    const double length = step_ / weight_;
    const double shift = price_shift();
    awake_.clear();
    for (Index k = 0; k < own_.size(); ++k) {
      if (wakes_at_[k] > travelled_) continue;
      const Interval room = model_.bounds(own_.first + k) - point(now_.x[k]);
      awake_.push_back({k, -length * shifted_cost(k, shift), length, room.lower, room.upper});
    }
    prices_.resize(awake_.size());
    Vector change = model_.sweep(awake_, now_.y, prices_);
    change.resize(m_ + 2);
    for (std::size_t place = 0; place < awake_.size(); ++place) {
      const Index k = awake_[place].column;
      const double reduced = shifted_cost(k, shift) - prices_[place];
      const double old = now_.x[k];
      now_.x[k] = model_.bounds(own_.first + k).nearest(old - length * reduced);
      const double move = now_.x[k] - old;
      if (move == 0) wakes_at_[k] = travelled_ + std::abs(reduced);
      change[m_] += deflation_.v[k] * move;
      change[m_ + 1] += move * move;
    }
    ranks_.allreduce(change, Reduction::sum);

    const double link_move = length * deflation_.link * shift;
    now_.x.back() += link_move;
    const double mismatch = change[m_] - deflation_.link * link_move;
    kernels().doubles.add(-mismatch, deflation_.u.data(), change.data(), m_);
    change[m_] = deflation_.row_factor * mismatch;
    change[m_ + 1] += link_move * link_move;
    return change;
  }

  void step() {
    const Vector change = primal_step();
    const double length = step_ * weight_;
    double squares = 0;
    double coupling = 0;
    for (Index i = 0; i <= m_; ++i) {
      now_.activity[i] += change[i];
      const Interval bounds = i < m_ ? model_.bounds(n_ + i) : point(0);
      const double aim = now_.activity[i] + change[i] - now_.y[i] * (1 / length);
      const double y = length * (bounds.nearest(aim) - aim);
      squares += (y - now_.y[i]) * (y - now_.y[i]);
      coupling += (y - now_.y[i]) * change[i];
      now_.y[i] = y;
    }
    travelled_ += std::sqrt(squares);
    ++steps_;
    double longest = (weight_ * change[m_ + 1] + squares / weight_) / (2 * std::abs(coupling));
    if (!(longest > 0)) longest = infinity;
    step_ = std::min((1 - std::pow(steps_ + 1, -0.3)) * longest,
                     (1 + std::pow(steps_ + 1, -0.6)) * step_);
  }

  DenseModel& model_;
  Communicator& ranks_;
  Index m_;
  Index n_;
  Positions own_;
  Deflation deflation_;
  Iterate now_;
  Vector wakes_at_;
  std::vector<Probe> awake_;
  Vector prices_;         ///< Of those.
  double travelled_ = 0;  ///< The length of y's path.
  double step_;
  double weight_ = 1;  ///< The dual step is this squared times the primal one.
  int steps_ = 0;
};

}  // namespace

std::optional<Guess> guess_basis(DenseModel& model, const GradientPoint& saved,
                                 const SimplexOptions& options, Saver& saver, Communicator& ranks) {
  const StageTimer timer("dense crash");
  HybridGradient method(model, ranks);
  if (saved.steps > 0) method.go_on_from(saved);
  std::vector<std::uint8_t> loose = method.loose_variables();
  while (method.steps() < most_steps) {
    const std::int64_t swept_before = model.swept_entries();
    const int epoch = epoch_after(method.steps());
    method.run_epoch(epoch, options.deadline);
    const std::vector<std::uint8_t> before = std::exchange(loose, method.loose_variables());
    EpochCounts counts{.swept_entries = static_cast<double>(model.swept_entries() - swept_before)};
    for (std::size_t k = 0; k < loose.size(); ++k) {
      counts.loose += loose[k];
      counts.changes += loose[k] ^ before[k];
    }
    const bool stops = options.must_stop();
    counts.stops = stops ? 1 : 0;
    counts.saves = saver.is_due(stops) && (ranks.is_root() || stops) ? 1 : 0;
    counts = summed(counts, ranks);
    if (counts.saves > 0) {
      const SavedState state{.point = method.point_reached()};
      if (ranks.is_root()) saver.keep(state.packed());
    }
    if (method.steps() >= least_steps &&
        !counts.another_would_pay(epoch, model.rows(), ranks.size()))
      break;
    if (counts.stops > 0) return std::nullopt;
  }
  Guess guess = method.guess();
  guess.steps = method.steps() - saved.steps;
  return guess;
}

}  // namespace tercet::lp::dense
