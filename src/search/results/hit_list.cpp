#include "search/results/hit_list.hpp"

#include <algorithm>
#include <bitset>
#include <functional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "search/results/coverage.hpp"

namespace tercet::search {
namespace {

constexpr std::size_t bases_between_points = 30;

auto place_of(const Hit& hit) {
  return std::tuple(hit.subject, hit.range.begin, hit.range.end, hit.subject_begin,
                    int{static_cast<std::int8_t>(hit.frame)});
}

/// As std::erase_if, for a test that must see the hits in order.
template <class Keep>
void keep_in_order(std::vector<Hit>& hits, Keep keep) {
  std::size_t kept = 0;
  for (const Hit& hit : hits) {
    if (keep(hit)) hits[kept++] = hit;
  }
  hits.resize(kept);
}

/// Seldom does a subject come twice, and a few bits show that without an allocation.
bool may_repeat_a_subject(std::span<const Hit> hits) {
  std::bitset<4096> seen;
  for (const Hit& hit : hits) {
    if (seen[hit.subject % seen.size()]) return true;
    seen[hit.subject % seen.size()] = true;
  }
  return false;
}

void keep_best_of_each_subject(std::vector<Hit>& hits) {
  if (!may_repeat_a_subject(hits)) return;
  std::unordered_set<std::uint64_t> seen;
  keep_in_order(hits, [&](const Hit& hit) { return seen.insert(hit.subject).second; });
}

void keep_best_subjects_whole(std::vector<Hit>& hits, const Culling& culling) {
  const int least_score = culling.least_score_near(hits.front().score);
  std::unordered_set<std::uint64_t> kept;
  keep_in_order(hits, [&](const Hit& hit) {
    if (kept.size() < culling.max_targets && hit.score >= least_score) kept.insert(hit.subject);
    return kept.contains(hit.subject);
  });
}

template <class IsEnough>
void keep_by_coverage(std::vector<Hit>& hits, const Culling& culling, IsEnough is_enough) {
  if (culling.max_targets == Culling::no_limit) return;
  Coverage coverage(culling.query_length, bases_between_points, culling.max_targets);
  keep_in_order(hits, [&](const Hit& hit) {
    return std::invoke(is_enough, coverage.add(hit.range.begin, hit.range.end));
  });
}

/// Drops each hit over half of which, in the query, lies within a better one to the same subject.
void keep_separate_hsps(std::vector<Hit>& hits, std::size_t max_hsps) {
  if (!may_repeat_a_subject(hits)) return;
  std::unordered_map<std::uint64_t, std::vector<QueryRange>> reported;
  keep_in_order(hits, [&](const Hit& hit) {
    const auto shadows = [&](const QueryRange& better) {
      const std::int64_t overlap = std::int64_t{std::min(better.end, hit.range.end)} -
                                   std::max(better.begin, hit.range.begin);
      return 2 * overlap > hit.range.length();
    };
    std::vector<QueryRange>& ranges = reported[hit.subject];
    if (ranges.size() == max_hsps || std::ranges::any_of(ranges, shadows)) return false;
    ranges.push_back(hit.range);
    return true;
  });
}

void group_by_subject(std::vector<Hit>& hits) {
  if (!may_repeat_a_subject(hits)) return;
  std::unordered_map<std::uint64_t, std::size_t> standings;
  for (const Hit& hit : hits) standings.emplace(hit.subject, standings.size());
  std::ranges::stable_sort(hits, {}, [&](const Hit& hit) { return standings[hit.subject]; });
}

}  // namespace

void HitList::add(Hit hit, std::string_view text, const Culling& culling) {
  if (hit.score < least_score_) return;
  hit.text_begin = std::ssize(text_);
  hit.text_size = text.size();
  text_ += text;
  hits_.push_back(hit);
  if (culling.keeps_subjects_whole()) return;
  least_score_ = std::max(least_score_, culling.least_score_near(hit.score));
  constexpr std::size_t few_near_the_top = 8;
  const std::size_t limit = culling.statistics != nullptr ? few_near_the_top : culling.max_targets;
  if (hits_.size() >= (thinned_size_ < limit ? limit : thinned_size_ + thinned_size_ / 4 + 1))
    thin(culling);
}

void HitList::sort_distinct() {
  std::ranges::sort(hits_, [&](const Hit& first, const Hit& second) {
    if (first.score != second.score) return first.score > second.score;
    if (first.subject != second.subject) return first.subject < second.subject;
    return std::pair(place_of(first), text_of(first)) <
           std::pair(place_of(second), text_of(second));
  });
  const auto is_repeat = [](const Hit& first, const Hit& second) {
    return first.score == second.score && place_of(first) == place_of(second);
  };
  hits_.erase(std::unique(hits_.begin(), hits_.end(), is_repeat), hits_.end());
}

void HitList::keep_best_hits(const Culling& culling) {
  keep_best_of_each_subject(hits_);
  while (!hits_.empty() && hits_.back().score < least_score_) hits_.pop_back();
  if (hits_.size() < culling.max_targets) return;
  hits_.resize(culling.max_targets);
  least_score_ = hits_.back().score;
}

void HitList::thin(const Culling& culling) {
  if (hits_.size() == thinned_size_) return;
  sort_distinct();
  if (culling.by_range) {
    keep_by_coverage(hits_, culling, &Coverage::Standing::anywhere);
  } else {
    culling.keeps_subjects_whole() ? keep_best_subjects_whole(hits_, culling)
                                   : keep_best_hits(culling);
  }
  thinned_size_ = hits_.size();
  drop_unused_text();
}

void HitList::drop_unused_text() {
  std::size_t used = 0;
  for (const Hit& hit : hits_) used += hit.text_size;
  if (2 * text_.size() <= 3 * used) return;
  std::string packed;
  packed.reserve(used + used / 2);
  for (Hit& hit : hits_) {
    const std::string_view row = text_of(hit);
    hit.text_begin = std::ssize(packed);
    packed += row;
  }
  text_ = std::move(packed);
}

void HitList::finish(const Culling& culling) {
  thin(culling);
  if (culling.by_range) keep_by_coverage(hits_, culling, &Coverage::Standing::mostly);
  if (!culling.by_range && culling.max_hsps == 1) return;
  keep_separate_hsps(hits_, culling.max_hsps);
  if (culling.groups_subjects) group_by_subject(hits_);
}

}  // namespace tercet::search
