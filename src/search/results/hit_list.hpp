#pragma once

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

struct Culling {
  std::size_t max_targets;
  bool by_range;
  std::size_t query_length;
};

/// One query's best rows so far. The rows that it ends with do not depend on the order of adding.
class HitList {
 public:
  /// Adds `hit` with the text that write(text) appends.
  template <class Write>
  void add(Hit hit, const Culling& culling, Write write) {
    hit.text_begin = std::ssize(text_);
    write(text_);
    hit.text_size = text_.size() - hit.text_begin;
    hits_.push_back(hit);
    if (hits_.size() > thinned_size_ + std::max(thinned_size_, culling.max_targets) / 4 &&
        hits_.size() > culling.max_targets)
      thin(culling);
  }

  /// No hit with a lower score can be reported.
  int least_score() const { return least_score_; }

  /// Drops the hits that can no longer be reported, and puts the rest in order.
  void thin(const Culling& culling);
  /// Appends the rows to report, best first, and returns their count.
  std::size_t finish(const Culling& culling, std::string& output);

  std::span<const Hit> hits() const { return hits_; }
  std::string_view text_of(const Hit& hit) const {
    return std::string_view(text_).substr(hit.text_begin, hit.text_size);
  }

 private:
  void drop_unused_text();

  std::vector<Hit> hits_;
  std::string text_;
  std::size_t thinned_size_ = 0;
  int least_score_ = 0;
};

}  // namespace tercet::search
