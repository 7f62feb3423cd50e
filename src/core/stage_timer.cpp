#include "core/stage_timer.hpp"

#include <atomic>
#include <mutex>
#include <string_view>

#include "core/stopwatch.hpp"

namespace tercet {
namespace {

struct Totals {
  double seconds = 0;
  OwnTime main_thread;
};

struct StageLedger {
  std::mutex lock;
  Stopwatch clock;
  bool keeps_spans = false;
  std::map<std::string_view, Totals> totals;
  std::vector<StageSpan> spans;
};

StageLedger& ledger() {
  static StageLedger only;
  return only;
}

int thread_number() {
  static std::atomic<int> threads_seen = 0;
  thread_local const int number = threads_seen++;
  return number;
}

thread_local double timed_seconds = 0;

/// A burst of tiny spans, as from a collective in a polling loop, becomes one.
void keep_span(const StageSpan& span, std::vector<StageSpan>& spans) {
  constexpr double tiny = 10e-6;
  StageSpan* last = spans.empty() ? nullptr : &spans.back();
  if (last != nullptr && last->stage == span.stage && last->thread == span.thread &&
      span.start > last->start && span.start + span.seconds < last->start + last->seconds + tiny) {
    last->seconds = span.start + span.seconds - last->start;
  } else {
    spans.push_back(span);
  }
}

}  // namespace

StageTimer::StageTimer(const char* stage)
    : stage_(stage), start_(ledger().clock.seconds()), timed_before_(timed_seconds) {}

StageTimer::~StageTimer() {
  const double seconds = ledger().clock.seconds() - start_;
  const double own_seconds = seconds - (timed_seconds - timed_before_);
  timed_seconds += own_seconds;
  const std::scoped_lock hold(ledger().lock);
  Totals& totals = ledger().totals[stage_];
  totals.seconds += seconds;
  if (thread_number() == 0) {
    totals.main_thread.seconds += own_seconds;
    totals.main_thread.calls += 1;
  }
  if (ledger().keeps_spans) keep_span({stage_, thread_number(), start_, seconds}, ledger().spans);
}

void start_stage_clock(bool keep_spans) {
  thread_number();  // the caller becomes thread 0
  const std::scoped_lock hold(ledger().lock);
  ledger().clock = {};
  ledger().keeps_spans = keep_spans;
  ledger().totals.clear();
  ledger().spans.clear();
}

std::map<std::string, double> stage_totals() {
  const std::scoped_lock hold(ledger().lock);
  std::map<std::string, double> all;
  for (const auto& [stage, totals] : ledger().totals) all.emplace(stage, totals.seconds);
  return all;
}

std::map<std::string, OwnTime> main_thread_totals() {
  const std::scoped_lock hold(ledger().lock);
  std::map<std::string, OwnTime> all;
  for (const auto& [stage, totals] : ledger().totals) {
    if (totals.main_thread.calls > 0) all.emplace(stage, totals.main_thread);
  }
  return all;
}

std::vector<StageSpan> stage_spans() {
  const std::scoped_lock hold(ledger().lock);
  return ledger().spans;
}

}  // namespace tercet
