#include "lp/simplex/pivoting.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace tercet::lp {
namespace {

constexpr std::int64_t calls_between_agreements = 16;
constexpr std::int64_t iteration_cycles = 900;
constexpr std::int64_t pivots_between_refreshes = 200;
constexpr int pivots_that_make_a_stall = 100;

/// A rank's breakpoints nearly always fit one small message.
struct BreakpointMessage {
  std::int64_t count = 0;
  std::array<Breakpoint, 6> points{};
};

}  // namespace

Pivoting::Pivoting(State& vertex, Backend& tableau, Communicator& team, Referee referee)
    : state(vertex), backend(tableau), ranks(team), referee_(std::move(referee)) {}

bool Pivoting::factorise() {
  if (std::exchange(factors_are_new_, true)) return false;
  ++factorisations;
  return backend.factorise(state);
}

void Pivoting::begin(Edges edges) {
  edges_ = edges;
  factorise();
  if (shortlist == nullptr) backend.begin(state, edges);
}

void Pivoting::compute_reduced_costs() {
  if (shortlist != nullptr) shortlist->choose(edges_);
  backend.compute_reduced_costs(state);
  count_work(15 * (std::int64_t{state.positions()} + state.rows()));
  if (ranks.size() == 1) return;
  const Positions owned = backend.owned();
  std::fill(state.reduced.begin(), state.reduced.begin() + owned.first, 0.0);
  std::fill(state.reduced.begin() + owned.last, state.reduced.end(), 0.0);
  ranks.allreduce(state.reduced, Reduction::sum);  // exact: all terms but one are zero
}

bool Pivoting::maintain() {
  if (!backend.worn()) return false;
  const std::int64_t period =
      shortlist == nullptr ? pivots_between_refreshes : shortlist->pivots_between_choices();
  return factorise() || pivots_since_refresh_ >= period;
}

bool Pivoting::pivots_agree(double in_row, double in_column) const {
  return std::abs(in_row - in_column) < (is_fresh() ? 1e-3 : 1e-7) * std::abs(in_column);
}

void Pivoting::note_pivot(double slack) {
  ++iterations;
  ++pivots_since_refresh_;
  degenerate_pivots_ = slack < 1e-11 ? degenerate_pivots_ + 1 : 0;
  factors_are_new_ = false;
  // The larger the model, the more of a pivot's scattered reads miss the caches.
  count_work(iteration_cycles + std::min(state.rows(), 50'000) / 3);
}

bool Pivoting::is_stalling() {
  if (degenerate_pivots_ < pivots_that_make_a_stall + state.rows() / 20) return false;
  degenerate_pivots_ = 0;
  return true;
}

std::int64_t Pivoting::work() const {
  return work_ + backend.work() + (shortlist == nullptr ? 0 : shortlist->work());
}

bool Pivoting::may_continue() {
  return calls_++ % calls_between_agreements == 0 ? may_continue_now() : !stop_;
}

bool Pivoting::may_continue_now() {
  // Far beyond what any model needs: only numerical trouble that feeds on itself gets here.
  const std::int64_t most_calls = 100'000 + 200 * std::int64_t{state.original.size()};
  if (!stop_ && calls_ > most_calls) stop_ = Status::failed;
  if (stop_) return false;
  if (ranks.any(!referee_(work()))) stop_ = Status::time_limit;
  if (observer) observer(stop_.has_value());
  return !stop_;
}

void Pivoting::merge(Breakpoints& breakpoints, double slope) {
  if (ranks.size() == 1) return;
  const std::span<const Breakpoint> mine = breakpoints.survivors();
  BreakpointMessage message{.count = std::ssize(mine)};
  std::copy_n(mine.begin(), std::min(mine.size(), message.points.size()), message.points.begin());
  const std::vector<BreakpointMessage> messages = ranks.allgather_value(message);

  const std::int64_t longest = std::ranges::max(messages, {}, &BreakpointMessage::count).count;
  std::vector<Breakpoint> overflow;
  if (longest > std::ssize(message.points)) {
    overflow.assign(mine.begin(), mine.end());
    overflow.resize(longest);
    overflow = ranks.allgather<Breakpoint>(overflow);
  }
  breakpoints.start(slope, tolerances.dual);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const Breakpoint* const points =
        overflow.empty() ? messages[rank].points.data() : &overflow[rank * longest];
    for (std::int64_t k = 0; k < messages[rank].count; ++k) breakpoints.add(points[k]);
  }
}

Entering Pivoting::best_of(const Entering& mine) {
  if (ranks.size() == 1) return mine;
  return std::ranges::max(ranks.allgather_value(mine), {}, &Entering::merit);
}

double Pivoting::entry_of(const PivotRow& row, Index position) {
  const double mine = backend.owned().contains(position) ? row.value[position] : 0;
  return ranks.allreduce_value(mine, Reduction::sum);
}

}  // namespace tercet::lp
