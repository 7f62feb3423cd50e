// PDHG with the adaptive step, the restarts to the average and the primal weight of PDLP
// (Applegate et al., 2021).

#include "lp/dense/first_order.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/stage_timer.hpp"

namespace tercet::lp::dense {
namespace {

using Vector = std::vector<double>;

constexpr int first_epoch = 8;
constexpr int longest_epoch = 32;
constexpr int most_steps = 1000;
/// Once an epoch changes no more than this share of the guess, pivots are the cheaper way on.
constexpr double settled_share = 0.06;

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
        v(model.columns()),
        link(std::pow(1.0 * model.rows() * model.columns(), 0.25)) {
    constexpr int most_power_steps = 4;
    Vector next = u;
    double size = 0;
    for (int step = 0; step < most_power_steps; ++step) {
      const double length = std::sqrt(inner(next, next)) + 1e-300;
      std::ranges::transform(next, u.begin(), [=](double entry) { return entry / length; });
      next =
          model.sweep(model.own_columns(), u, [&](Index j, double price) { return v[j] = price; });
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
/// its own columns.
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
        deflation_(model, ranks),
        now_{Vector(n_ + 1), Vector(m_ + 1), {}},
        move_(n_),
        wakes_at_(n_),
        step_(1 / (std::sqrt(m_) + std::sqrt(n_))) {
    for (const Index j : model.own_columns()) now_.x[j] = model.bounds(j).nearest(0);
    now_.activity = model.times(now_.x);
    now_.activity.push_back(0);
    now_.x[n_] =
        ranks.allreduce_value(inner(deflation_.v, now_.x), Reduction::sum) / deflation_.link;
    weight_ = first_weight();
  }

  /// Takes this many steps and restarts from their average.
  void run_epoch(int steps) {
    const Iterate start = now_;
    Iterate average = now_;
    for (int k = 1; k <= steps; ++k) {
      step();
      average.blend(now_, 1.0 / k);
    }
    travelled_ += std::sqrt(squared_distance(now_.y, average.y));
    for (const Index j : model_.own_columns()) {
      if (average.x[j] != now_.x[j]) wakes_at_[j] = 0;
    }
    now_ = std::move(average);
    const double primal = ranks_.allreduce_value(
        squared_distance(std::span(now_.x).first(n_), start.x), Reduction::sum);
    const double dual = squared_distance(std::span(now_.y).first(m_), start.y);
    if (primal > 0 && dual > 0) weight_ = std::sqrt(weight_ * std::sqrt(dual / primal));
  }

  /// For each of this rank's columns, whether it is off its bounds.
  [[nodiscard]] std::vector<std::uint8_t> loose_variables() const {
    std::vector<std::uint8_t> loose;
    for (const Index j : model_.own_columns()) loose.push_back(room(j, now_.x[j]) > 0 ? 1 : 0);
    return loose;
  }

  Guess guess() {
    // Weighs distance from the bounds against reduced cost, as three of the method's steps would.
    const double exchange_rate = weight_ * 0.3 * (std::sqrt(m_) + std::sqrt(n_));
    Guess guess{Vector(n_ + m_), std::vector<BasisStatus>(n_ + m_)};
    Vector values(n_ + m_);
    const double shift = price_shift();
    model_.sweep(model_.own_columns(), now_.y, [&](Index j, double price) {
      values[j] = now_.x[j];
      guess.score[j] = exchange_rate * room(j, values[j]) - std::abs(reduced_cost(j, price, shift));
      return 0.0;
    });
    for (Index i = 0; i < m_ && ranks_.is_root(); ++i) {
      values[n_ + i] = now_.activity[i];
      guess.score[n_ + i] = room(n_ + i, now_.activity[i]) -
                            std::abs(now_.y[i]) * exchange_rate / (weight_ * weight_);
    }
    sum_alike(guess.score, ranks_);
    sum_alike(values, ranks_);
    for (Index k = 0; k < n_ + m_; ++k) {
      if (std::isnan(guess.score[k])) guess.score[k] = k < n_ ? -1 : 1;
      guess.rest[k] = nearer_side(model_.bounds(k), values[k]);
    }
    return guess;
  }

 private:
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

  [[nodiscard]] double reduced_cost(Index j, double price, double shift) const {
    return model_.variables.cost[j] - price + shift * deflation_.v[j];
  }

  /// Moves x. Returns the change of the activities, and then the move's squared length.
  ///
  /// A column that is pressed against a bound sleeps until y has travelled as far as its reduced
  /// cost is large: in all but a contrived direction, that is too little to free it.
  Vector primal_step() {
    awake_.clear();
    for (const Index j : model_.own_columns()) {
      if (wakes_at_[j] <= travelled_) awake_.push_back(j);
    }
    const double length = step_ / weight_;
    const double shift = price_shift();
    Vector change = model_.sweep(awake_, now_.y, [&](Index j, double price) {
      const double reduced = reduced_cost(j, price, shift);
      const double old = now_.x[j];
      now_.x[j] = model_.bounds(j).nearest(old - length * reduced);
      move_[j] = now_.x[j] - old;
      if (move_[j] == 0) wakes_at_[j] = travelled_ + std::abs(reduced);
      return move_[j];
    });
    change.resize(m_ + 2);
    for (const Index j : awake_) {
      change[m_] += deflation_.v[j] * move_[j];
      change[m_ + 1] += move_[j] * move_[j];
    }
    ranks_.allreduce(change, Reduction::sum);

    const double link_move = length * deflation_.link * shift;
    now_.x[n_] += link_move;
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
  Deflation deflation_;
  Iterate now_;
  Vector move_;
  Vector wakes_at_;
  std::vector<Index> awake_;
  double travelled_ = 0;  ///< The length of y's path.
  double step_;
  double weight_ = 1;  ///< The dual step is this squared times the primal one.
  int steps_ = 0;
};

}  // namespace

Guess guess_basis(DenseModel& model, Communicator& ranks, const Deadline& deadline) {
  const StageTimer timer("dense crash");
  HybridGradient method(model, ranks);
  std::vector<std::uint8_t> loose = method.loose_variables();
  for (int steps = 0; steps < most_steps && !ranks.any(deadline.passed());) {
    const int epoch = std::clamp(steps, first_epoch, longest_epoch);
    method.run_epoch(epoch);
    steps += epoch;
    const std::vector<std::uint8_t> before = std::exchange(loose, method.loose_variables());
    std::array<std::int64_t, 2> counts{};
    auto& [size, changes] = counts;
    for (std::size_t j = 0; j < loose.size(); ++j) {
      size += loose[j];
      changes += loose[j] ^ before[j];
    }
    ranks.allreduce(counts, Reduction::sum);
    if (steps > 2 * longest_epoch && changes <= settled_share * size + 4) break;
  }
  return method.guess();
}

}  // namespace tercet::lp::dense
