#pragma once

#include <atomic>
#include <limits>

#include "core/stopwatch.hpp"

namespace tercet {

/// When a run should wind up: after its time limit, or once a signal has asked it to.
/// Clocks and signals differ between ranks, so reduce passed() before branching on it together.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(double seconds) : limit_(seconds) {}

  bool passed() const { return stop_requested_ || watch_.seconds() >= limit_; }

  /// Makes every deadline pass. Safe in a signal handler.
  static void request_stop() { stop_requested_ = true; }

 private:
  static inline std::atomic<bool> stop_requested_ = false;
  Stopwatch watch_;
  double limit_ = std::numeric_limits<double>::infinity();
};

}  // namespace tercet
