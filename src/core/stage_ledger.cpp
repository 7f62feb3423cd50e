#include "core/stage_ledger.hpp"

#include <algorithm>

namespace tercet {
namespace {

/// Above any thread's number.
constexpr int first_stream_line = 10000;

StageLedger*& ledger_in_use() {
  static StageLedger own;
  static StageLedger* in_use = &own;
  return in_use;
}

void add_interval(std::map<double, double>& intervals, double start, double end) {
  auto next = intervals.upper_bound(start);
  if (next != intervals.begin() && std::prev(next)->second >= start) --next;
  for (; next != intervals.end() && next->first <= end; next = intervals.erase(next)) {
    start = std::min(start, next->first);
    end = std::max(end, next->second);
  }
  intervals.emplace(start, end);
}

}  // namespace

void StageLedger::restart(bool keep_spans) {
  const std::scoped_lock hold(lock_);
  clock_ = {};
  keeps_spans_ = keep_spans;
  totals_.clear();
  main_thread_totals_.clear();
  main_thread_ = std::this_thread::get_id();
  thread_numbers_ = {{main_thread_, 0}};
  spans_.clear();
  busy_.clear();
}

void StageLedger::add_thread_span(const char* stage, double start, double seconds,
                                  double timed_before) {
  const std::scoped_lock hold(lock_);
  totals_[stage] += seconds;
  if (is_main_thread()) {
    const double own_seconds = seconds - (timed_seconds_ - timed_before);
    timed_seconds_ += own_seconds;
    OwnTime& own = main_thread_totals_[stage];
    own = {own.seconds + own_seconds, own.calls + 1};
  }
  if (!keeps_spans_) return;
  const auto thread = thread_numbers_.emplace(std::this_thread::get_id(), thread_numbers_.size());
  keep({stage, thread.first->second, start, seconds});
}

/// A burst of tiny spans, as from a collective in a polling loop, becomes one.
void StageLedger::keep(const StageSpan& span) {
  constexpr double tiny = 10e-6;
  StageSpan* last = spans_.empty() ? nullptr : &spans_.back();
  if (last != nullptr && last->stage == span.stage && last->thread == span.thread &&
      span.start > last->start && span.start + span.seconds < last->start + last->seconds + tiny) {
    last->seconds = span.start + span.seconds - last->start;
  } else {
    spans_.push_back(span);
  }
}

int StageLedger::add_stream(const std::string& card, const std::string& purpose) {
  const std::scoped_lock hold(lock_);
  streams_.push_back({card, purpose});
  return first_stream_line + static_cast<int>(streams_.size()) - 1;
}

void StageLedger::add_stream_span(const StageSpan& span) {
  const std::scoped_lock hold(lock_);
  totals_[span.stage] += span.seconds;
  if (keeps_spans_) spans_.push_back(span);
  add_interval(busy_[streams_[span.thread - first_stream_line].card], span.start,
               span.start + span.seconds);
}

std::map<std::string, double> StageLedger::totals() const {
  const std::scoped_lock hold(lock_);
  return {totals_.begin(), totals_.end()};
}

std::map<std::string, OwnTime> StageLedger::main_thread_totals() const {
  const std::scoped_lock hold(lock_);
  return {main_thread_totals_.begin(), main_thread_totals_.end()};
}

std::vector<StageSpan> StageLedger::spans() const {
  const std::scoped_lock hold(lock_);
  return spans_;
}

std::map<int, std::string> StageLedger::stream_names() const {
  const std::scoped_lock hold(lock_);
  std::map<int, std::string> names;
  for (const StreamRecord& stream : streams_)
    names.emplace(first_stream_line + names.size(), stream.card + ": " + stream.purpose);
  return names;
}

std::map<std::string, double> StageLedger::busy_seconds() const {
  const std::scoped_lock hold(lock_);
  std::map<std::string, double> seconds;
  for (const auto& [card, intervals] : busy_) {
    for (const auto& [start, end] : intervals) seconds[card] += end - start;
  }
  return seconds;
}

StageLedger& stage_ledger() { return *ledger_in_use(); }
void share_stage_ledger(StageLedger& ledger) { ledger_in_use() = &ledger; }

}  // namespace tercet
