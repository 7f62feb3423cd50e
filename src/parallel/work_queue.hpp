#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "parallel/work_stealing.hpp"

namespace tercet {

/// Deals items to takers of unlike and unknown speed, such as a team of threads and some GPUs, in
/// pieces sized so that all finish together. Times are seconds on any one clock. Safe from any
/// thread.
class WorkQueue {
 public:
  using Boundaries = std::function<std::int64_t(std::int64_t)>;

  /// For each taker, the smallest piece that repays its fixed costs.
  explicit WorkQueue(const std::vector<std::int64_t>& least_pieces);

  /// Starts on items 0 to `count`. The rates measured so far are kept. A piece that would end at an
  /// item ends at next_boundary(item), which is not before it.
  void refill(std::int64_t count, Boundaries next_boundary = std::identity());

  /// Ends taker `number`'s last piece and gives its next. An empty one means that the others will
  /// finish sooner without it, and it must not ask again before a refill.
  ItemRange take(std::size_t number, double now);
  /// For a taker that was given a piece before it could start on it.
  void start(std::size_t taker, double now);

  /// `part_done` is how far the asking taker is with its piece.
  double share_done(std::size_t taker, double part_done) const;

 private:
  struct Taker {
    bool is_measured() const { return seconds > 0; }
    /// Of one that is not yet measured, the most that it can be.
    double rate(double now) const;
    double free_at(double now) const;

    std::int64_t least_piece;
    std::int64_t piece = 0;  // in hand
    double started = 0;
    double items = 0;  // done, and the seconds that they took, with older pieces counting less
    double seconds = 0;
    bool has_left = false;
  };

  std::int64_t piece_for(const Taker& taker, double now) const;
  double common_end(double now, const Taker* left_out) const;

  mutable std::mutex lock_;
  std::vector<Taker> takers_;
  ItemRange untaken_;
  Boundaries next_boundary_;
  std::int64_t done_ = 0;
};

}  // namespace tercet
