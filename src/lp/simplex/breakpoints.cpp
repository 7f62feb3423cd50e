#include "lp/simplex/breakpoints.hpp"

#include <algorithm>
#include <tuple>

namespace tercet::lp {
namespace {

// Finite, so that a product with a zero pivot is a number.
constexpr double no_limit = 1e200;
constexpr std::size_t first_pruning = 48;

bool is_larger(const Breakpoint& a, const Breakpoint& b) {
  return std::tie(a.size, b.index) > std::tie(b.size, a.index);
}

}  // namespace

void Breakpoints::start(double slope, double tolerance) {
  slope_ = slope;
  tolerance_ = tolerance;
  limit_ = no_limit;
  prune_at_ = first_pruning;
  passed_ = 0;
  points_.clear();
}

double Breakpoints::relaxed_ratio(const Breakpoint& point) const {
  return std::max(point.slack + tolerance_, 0.01 * tolerance_) / point.size;
}

void Breakpoints::add(const Breakpoint& point) {
  points_.push_back(point);
  if (point.drop >= slope_) limit_ = std::min(limit_, relaxed_ratio(point));
  if (points_.size() < prune_at_) return;
  drop_beyond_limit();
  if (2 * points_.size() > prune_at_) sort_and_prune();
  prune_at_ = std::max(prune_at_, 3 * points_.size());
}

void Breakpoints::drop_beyond_limit() {
  std::size_t kept = 0;
  for (const Breakpoint& point : points_) {
    points_[kept] = point;
    kept += static_cast<std::size_t>(point.ratio <= limit_);
  }
  points_.resize(kept);
}

/// Lowers the limit to a step that certainly uses up the slope.
void Breakpoints::sort_and_prune() {
  std::ranges::sort(points_, [](const Breakpoint& a, const Breakpoint& b) {
    return a.ratio != b.ratio ? a.ratio < b.ratio
                              : std::tie(a.index, a.side) < std::tie(b.index, b.side);
  });
  double slope = slope_;
  double reach = 0;
  for (const Breakpoint& point : points_) {
    reach = std::max(reach, relaxed_ratio(point));
    slope -= point.drop;
    if (slope > 0) continue;
    limit_ = std::min(limit_, reach);
    break;
  }
  while (!points_.empty() && points_.back().ratio > limit_) points_.pop_back();
}

std::span<const Breakpoint> Breakpoints::survivors() {
  drop_beyond_limit();
  if (points_.size() > first_pruning) sort_and_prune();
  return points_;
}

/// Groups the sorted points up to the one that uses up the slope; false if none does.
bool Breakpoints::form_groups() {
  reach_.resize(points_.size() + 1);
  reach_.back() = no_limit;
  for (std::size_t k = points_.size(); k-- > 0;) {
    reach_[k] = std::min(reach_[k + 1], relaxed_ratio(points_[k]));
  }
  groups_.clear();
  double slope = slope_;
  for (std::size_t k = 0; k < points_.size() && slope > 0;) {
    Group group{k, k};
    do {
      if (is_larger(points_[k], points_[group.largest])) group.largest = k;
      slope -= points_[k].drop;
    } while (++k < points_.size() && points_[k].ratio <= reach_[group.first]);
    groups_.push_back(group);
  }
  return !groups_.empty() && slope <= 1e-9 * slope_;
}

const Breakpoint* Breakpoints::choose() {
  drop_beyond_limit();
  if (points_.empty()) return nullptr;
  if (std::ranges::all_of(points_, [&](const Breakpoint& point) { return point.drop >= slope_; })) {
    return &*std::ranges::min_element(points_, is_larger);
  }
  sort_and_prune();
  if (!form_groups()) return nullptr;

  // A shorter step is better than a pivot far smaller than one that it would pass.
  double largest = 0;
  for (const Group& group : groups_) largest = std::max(largest, points_[group.largest].size);
  while (points_[groups_.back().largest].size < std::min(1.0, 0.1 * largest)) groups_.pop_back();
  passed_ = groups_.back().first;
  return &points_[groups_.back().largest];
}

}  // namespace tercet::lp
