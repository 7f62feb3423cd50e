#include "parallel/work_queue.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tercet {
namespace {

constexpr double instant = 1e-9;

}  // namespace

double WorkQueue::Taker::rate(double now) const {
  if (is_measured()) return items / seconds;
  return static_cast<double>(least_piece) / std::max(piece > 0 ? now - started : 0, instant);
}

double WorkQueue::Taker::free_at(double now) const {
  return std::max(now, started + static_cast<double>(piece) / rate(now));
}

WorkQueue::WorkQueue(const std::vector<std::int64_t>& least_pieces) {
  for (const std::int64_t least_piece : least_pieces) takers_.push_back({least_piece});
}

void WorkQueue::refill(std::int64_t count, Boundaries next_boundary) {
  const std::scoped_lock hold(lock_);
  untaken_ = {0, count};
  next_boundary_ = std::move(next_boundary);
  done_ = 0;
  for (Taker& taker : takers_) {
    taker.piece = 0;
    taker.started = 0;
    taker.has_left = false;
  }
}

ItemRange WorkQueue::take(std::size_t number, double now) {
  constexpr double weight_of_the_past = 0.75;
  const std::scoped_lock hold(lock_);
  Taker& taker = takers_[number];
  if (taker.piece > 0) {
    taker.items = weight_of_the_past * taker.items + static_cast<double>(taker.piece);
    taker.seconds = weight_of_the_past * taker.seconds + std::max(now - taker.started, instant);
    done_ += std::exchange(taker.piece, 0);
  }
  taker.started = now;
  const std::int64_t wanted = std::min(piece_for(taker, now), untaken_.size());
  taker.piece = next_boundary_(untaken_.first + wanted) - untaken_.first;
  taker.has_left = taker.piece == 0;
  untaken_.first += taker.piece;
  return {untaken_.first - taker.piece, untaken_.first};
}

void WorkQueue::start(std::size_t taker, double now) {
  const std::scoped_lock hold(lock_);
  takers_[taker].started = now;
}

double WorkQueue::share_done(std::size_t taker, double part_done) const {
  const std::scoped_lock hold(lock_);
  return (static_cast<double>(done_) + part_done * static_cast<double>(takers_[taker].piece)) /
         static_cast<double>(std::max<std::int64_t>(untaken_.end, 1));
}

/// Half of the taker's fair share, so that a wrong rate can still be made good (Polychronopoulos
/// and Kuck's guided self-scheduling, weighted), and not much more than it has been timed on.
std::int64_t WorkQueue::piece_for(const Taker& taker, double now) const {
  constexpr double most_growth = 4;
  if (!taker.is_measured()) return taker.least_piece;
  const auto least = static_cast<double>(std::min(taker.least_piece, untaken_.size()));
  const auto is_known = [](const Taker& other) { return other.has_left || other.is_measured(); };
  if (std::ranges::all_of(takers_, is_known) &&
      common_end(now, &taker) < now + least / taker.rate(now))
    return 0;
  const double share = taker.rate(now) * (common_end(now, nullptr) - now);
  return std::llround(std::max(least, std::min(share / 2, most_growth * taker.items)));
}

/// When the untaken items would be done if they were shared perfectly.
double WorkQueue::common_end(double now, const Taker* left_out) const {
  std::vector<const Taker*> by_free_time;
  for (const Taker& taker : takers_) {
    if (!taker.has_left && &taker != left_out) by_free_time.push_back(&taker);
  }
  std::ranges::sort(by_free_time, {}, [&](const Taker* taker) { return taker->free_at(now); });
  double wait = std::numeric_limits<double>::infinity();
  double rates = 0;
  auto items = static_cast<double>(untaken_.size());
  for (const Taker* taker : by_free_time) {
    const double free_in = taker->free_at(now) - now;
    if (free_in >= wait) break;
    rates += taker->rate(now);
    items += taker->rate(now) * free_in;
    wait = items / rates;
  }
  return now + wait;
}

}  // namespace tercet
