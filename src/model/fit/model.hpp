#pragma once

#include <map>
#include <optional>

#include "model/fit/terms.hpp"

namespace tercet::model {

using Formulas = std::map<std::string, Formula>;

struct Extent {
  double least;
  double most;
};

/// Relative errors that nine in ten of the fitted configurations stay within when left out.
struct Errors {
  double seconds = 0;
  double seconds_from_fewer_sizes = 0;  // with the engine's more_sizes estimated
  double memory = 0;
  double slowdown = 0;  // of the slowest repeat against the fastest, which the model gives
  /// On another machine, the factor by which the waits for other ranks may be wrong.
  double waits = 1;
};

struct Model {
  const Engine& engine() const { return engine_of(command); }

  std::string command;
  std::string kind;
  bool simulated = false;
  Machine machine;
  Formulas counts;
  Formulas cpu_stages;  // from the runs without GPUs
  Formulas gpu_stages;  // from those with
  Formula overlapped;
  Formula memory;
  /// What the runs covered, of the sizes and of ranks, threads, GPUs, nodes and cores a node.
  std::map<std::string, Extent> extents;
  Errors errors;
};

/// Groups the repeats of each problem and layout. Throws unless all are of one kind.
std::vector<Repeats> configurations_of(const std::vector<RunRecord>& runs);

/// `machine` is the one that the runs were made on.
Model fit(const std::vector<Repeats>& configurations, const Machine& machine);

struct Estimate {
  double value;
  double low;
  double high;
};

struct StageTime {
  std::string name;
  double seconds;
  Term main_term;
};

struct Prediction {
  Estimate seconds;
  Estimate memory_bytes;          // a rank
  std::vector<StageTime> stages;  // the longest first
  /// Each way in which the question lies outside the runs, in words.
  std::vector<std::string> extrapolations;
};

/// `sizes` holds the engine's sizes; its counts are estimated where they are absent.
Prediction predict(const Model& model, Quantities sizes, const Layout& layout);

/// Of a run's quantities, those that are known before it; for an LP, also its iterations.
Quantities sizes_of(const RunRecord& run);

/// The sizes and the layout, by the names of Model::extents.
Quantities coordinates_of(Quantities sizes, const Layout& layout);

/// The model for another machine. Throws unless both were calibrated.
Model carried_to(Model model, Machine machine);

}  // namespace tercet::model
