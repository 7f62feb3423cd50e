#pragma once

#include <optional>

#include "model/run_record.hpp"
#include "model/study/study.hpp"
#include "model/table.hpp"

namespace tercet::model {

struct Result {
  Point point;
  Repeats runs;
  /// Its cores; or its GPUs, where a study varies only those.
  double units;
  /// Over the first point of its size. In a weak study, of work done in a second.
  double speed_up = 1;
  /// Speed-up for each unit, over that of the first point with its size and GPUs.
  std::optional<double> efficiency = {};
};

/// A study's points that have a finished run.
struct Results {
  explicit Results(const Study& study);

  /// The stages that matter, the longest first, and then "other" for all the rest.
  std::vector<std::string> main_stages() const;

  std::vector<Result> rows;
  bool counts_gpus;
  bool simulated;
};

Table table_of(const Results& results);
/// Every figure in full, with the seconds of every stage.
std::string csv_of(const Results& results);

}  // namespace tercet::model
