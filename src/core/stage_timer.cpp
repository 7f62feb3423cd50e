#include "core/stage_timer.hpp"

#include <atomic>
#include <mutex>
#include <string_view>

#include "core/stopwatch.hpp"

namespace tercet {
namespace {

struct StageLedger {
  std::mutex lock;
  Stopwatch clock;
  bool keeps_spans = false;
  std::map<std::string_view, double> totals;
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

}  // namespace

StageTimer::StageTimer(const char* stage) : stage_(stage), start_(ledger().clock.seconds()) {}

StageTimer::~StageTimer() {
  const double seconds = ledger().clock.seconds() - start_;
  const std::scoped_lock hold(ledger().lock);
  ledger().totals[stage_] += seconds;
  if (ledger().keeps_spans) ledger().spans.push_back({stage_, thread_number(), start_, seconds});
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
  return {ledger().totals.begin(), ledger().totals.end()};
}

std::vector<StageSpan> stage_spans() {
  const std::scoped_lock hold(ledger().lock);
  return ledger().spans;
}

}  // namespace tercet
