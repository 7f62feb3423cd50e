#include "core/stage_timer.hpp"

#include "core/stage_ledger.hpp"

namespace tercet {

StageTimer::StageTimer(const char* stage)
    : stage_(stage), start_(stage_ledger().now()), timed_before_(stage_ledger().timed_seconds()) {
  if (const auto open = stage_ledger().marks().open) open(stage);
}

StageTimer::~StageTimer() {
  StageLedger& ledger = stage_ledger();
  if (const auto close = ledger.marks().close) close();
  ledger.add_thread_span(stage_, start_, ledger.now() - start_, timed_before_);
}

void start_stage_clock(bool keep_spans) { stage_ledger().restart(keep_spans); }
std::map<std::string, double> stage_totals() { return stage_ledger().totals(); }
std::map<std::string, OwnTime> main_thread_totals() { return stage_ledger().main_thread_totals(); }
std::vector<StageSpan> stage_spans() { return stage_ledger().spans(); }

}  // namespace tercet
