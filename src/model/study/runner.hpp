#pragma once

#include <optional>

#include "model/run_record.hpp"
#include "model/study/study.hpp"

namespace tercet::model {

/// The report of one run, if it has finished.
std::optional<RunRecord> finished_run(const Study& study, const Point& point, int repeat);

/// Makes the runs that have not finished, or queues those that are not in the queue either; with
/// `wait`, until the queue has none. Returns how many it holds. Throws at a run that fails.
int run_missing(const Study& study, bool wait, bool quiet);

}  // namespace tercet::model
