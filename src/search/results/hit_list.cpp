#include "search/results/hit_list.hpp"

#include <algorithm>
#include <bitset>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "search/results/coverage.hpp"

namespace tercet::search {
namespace {

constexpr std::size_t bases_between_points = 30;

bool is_better(const Hit& first, const Hit& second) {
  if (first.score != second.score) return first.score > second.score;
  const auto place = [](const Hit& hit) {
    return std::tuple(hit.subject, hit.range.begin, hit.range.end, hit.subject_begin,
                      int{static_cast<std::int8_t>(hit.frame)});
  };
  return place(first) < place(second);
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

/// Drops each hit that a better one to the same subject overlaps by over half, or that is not
/// among the best over most of its range.
void keep_best_of_each_range(std::vector<Hit>& hits, const Culling& culling) {
  Coverage coverage(culling.query_length, bases_between_points, culling.max_targets);
  std::unordered_map<std::uint64_t, std::vector<QueryRange>> reported;
  keep_in_order(hits, [&](const Hit& hit) {
    if (!coverage.add(hit.range.begin, hit.range.end).mostly()) return false;
    const auto shadows = [&](const QueryRange& better) {
      const std::int64_t overlap = std::int64_t{std::min(better.end, hit.range.end)} -
                                   std::max(better.begin, hit.range.begin);
      return 2 * overlap > hit.range.end - hit.range.begin;
    };
    std::vector<QueryRange>& ranges = reported[hit.subject];
    if (std::ranges::any_of(ranges, shadows)) return false;
    ranges.push_back(hit.range);
    return true;
  });
}

}  // namespace

void HitList::thin(const Culling& culling) {
  std::ranges::sort(hits_,
                    [](const Hit& first, const Hit& second) { return is_better(first, second); });
  if (culling.by_range) {
    Coverage coverage(culling.query_length, bases_between_points, culling.max_targets);
    keep_in_order(hits_, [&](const Hit& hit) {
      return coverage.add(hit.range.begin, hit.range.end).anywhere();
    });
  } else {
    keep_best_of_each_subject(hits_);
    if (hits_.size() >= culling.max_targets) {
      hits_.resize(culling.max_targets);
      least_score_ = hits_.back().score;
    }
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

std::size_t HitList::finish(const Culling& culling, std::string& output) {
  if (hits_.empty()) return 0;
  thin(culling);
  if (culling.by_range) keep_best_of_each_range(hits_, culling);
  for (const Hit& hit : hits_) output += text_of(hit);
  return hits_.size();
}

}  // namespace tercet::search
