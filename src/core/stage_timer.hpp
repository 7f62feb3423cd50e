#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tercet {

/// Times a scope for the run report and the trace. Any thread may use one; it takes a lock as it
/// ends, so it suits scopes of 10 microseconds and more. `stage` must be a string literal.
class StageTimer {
 public:
  explicit StageTimer(const char* stage);
  StageTimer(const StageTimer&) = delete;
  StageTimer& operator=(const StageTimer&) = delete;
  ~StageTimer();

 private:
  const char* stage_;
  double start_;
  double timed_before_;  // on this thread, so that the time of inner stages can be told
};

struct StageSpan {
  const char* stage;
  int thread;
  double start;  // seconds since start_stage_clock()
  double seconds;
};

/// The main thread's time in a stage and in none inside it, so the stages add up to wall time.
struct OwnTime {
  double seconds = 0;
  std::int64_t calls = 0;
};

/// Zeroes the totals and the clock; with `keep_spans`, each span is recorded too.
void start_stage_clock(bool keep_spans);
/// Seconds in each stage, summed over this rank's threads.
std::map<std::string, double> stage_totals();
std::map<std::string, OwnTime> main_thread_totals();
std::vector<StageSpan> stage_spans();

}  // namespace tercet
