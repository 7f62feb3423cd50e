#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/stage_timer.hpp"
#include "core/stopwatch.hpp"

namespace tercet {

/// The stage in which a thread waits for a GPU.
inline constexpr const char* waiting_for_gpu = "wait for GPU";

/// Where a process's stage timers and GPU streams enter their times.
class StageLedger {
 public:
  /// A profiler's calls for nested ranges on the calling thread.
  struct RangeMarks {
    void (*open)(const char* stage);
    void (*close)();
  };

  double now() const { return clock_.seconds(); }
  /// The caller becomes the main thread.
  void restart(bool keep_spans);

  /// Set before other threads use the ledger.
  void send_ranges_to(RangeMarks marks) { marks_ = marks; }
  const RangeMarks& marks() const { return marks_; }

  /// The main thread's time in stages so far; 0 for other threads.
  double timed_seconds() const { return is_main_thread() ? timed_seconds_ : 0; }
  /// `timed_before` is timed_seconds() at the span's start.
  void add_thread_span(const char* stage, double start, double seconds, double timed_before);
  /// A new line of the timeline, for a stream of the card with this name.
  int add_stream(const std::string& card, const std::string& purpose);
  void add_stream_span(const StageSpan& span);

  std::map<std::string, double> totals() const;
  std::map<std::string, OwnTime> main_thread_totals() const;
  std::vector<StageSpan> spans() const;
  /// By StageSpan::thread.
  std::map<int, std::string> stream_names() const;
  /// By card, the time during which any of its streams was at work.
  std::map<std::string, double> busy_seconds() const;

 private:
  struct StreamRecord {
    std::string card;
    std::string purpose;
  };

  bool is_main_thread() const { return std::this_thread::get_id() == main_thread_; }
  void keep(const StageSpan& span);

  mutable std::mutex lock_;
  std::thread::id main_thread_;
  double timed_seconds_ = 0;
  Stopwatch clock_;
  RangeMarks marks_{};
  bool keeps_spans_ = false;
  std::map<std::string_view, double> totals_;
  std::map<std::string_view, OwnTime> main_thread_totals_;
  std::map<std::thread::id, int> thread_numbers_;
  std::vector<StageSpan> spans_;
  std::vector<StreamRecord> streams_;
  std::map<std::string, std::map<double, double>> busy_;  // by card: disjoint starts and ends
};

StageLedger& stage_ledger();
/// A plugin has its own copy of this library, and calls this to share the program's ledger.
void share_stage_ledger(StageLedger& ledger);

}  // namespace tercet
