#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/results/row.hpp"

namespace tercet::search {

/// What ranks and culls a row. The order of hits is total, so no tie depends on timing.
struct Hit {
  std::uint64_t subject;  // its number in the database
  int score;
  int subject_begin;
  QueryRange range;
  std::int64_t text_begin : 56;
  std::int64_t frame : 8;
  std::uint32_t text_size;
};

/// Which of a query's hits are reported.
struct Culling {
  static constexpr std::size_t no_limit = UINT32_MAX;

  /// A subject's weak hit stands or falls with its best, so it must not be judged before that came.
  bool keeps_subjects_whole() const { return !by_range && max_hsps > 1; }
  int least_score_near(int best_score) const {
    if (statistics == nullptr) return 0;
    return statistics->score_reaching((1 - top_percent / 100) * statistics->bit_score(best_score));
  }

  std::size_t max_targets;
  bool by_range;
  std::size_t query_length;
  std::size_t max_hsps = by_range ? no_limit : 1;  // for each subject
  bool groups_subjects = false;                    // rather than list all hits by score
  const Statistics* statistics = nullptr;          // set where hits must be near the best
  double top_percent = 0;
};

/// One query's best rows so far. The rows that it ends with depend neither on the order of adding
/// nor on repeats, which come when work is redone after a restart.
class HitList {
 public:
  void add(Hit hit, std::string_view text, const Culling& culling);

  /// No hit with a lower score can be reported.
  int least_score() const { return least_score_; }

  /// Drops the hits that can no longer be reported, and puts the rest in order. Where subjects are
  /// kept whole, add() never calls it, and the caller must first have added all of a subject's
  /// hits.
  void thin(const Culling& culling);
  /// Leaves the hits to report, in their order.
  void finish(const Culling& culling);

  std::span<const Hit> hits() const { return hits_; }
  std::string_view text_of(const Hit& hit) const {
    return std::string_view(text_).substr(hit.text_begin, hit.text_size);
  }

 private:
  void sort_distinct();
  void keep_best_hits(const Culling& culling);
  void drop_unused_text();

  std::vector<Hit> hits_;
  std::string text_;
  std::size_t thinned_size_ = 0;
  int least_score_ = 0;
};

}  // namespace tercet::search
