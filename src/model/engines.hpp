#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/run_record.hpp"

namespace tercet::model {

/// What does a kind of work, and so which of a machine's rates it goes by.
enum class Resource { vector, scalar, memory, lookup, latency, bandwidth, none };

struct Work {
  std::string name;
  Resource resource;
  std::function<double(const Quantities&)> amount;
  /// The bytes that it goes over again and again, if it is faster while they fit in a cache.
  std::function<double(const Quantities&)> footprint = {};
};

/// Names a quantity, and the works that it may be a sum of, the likeliest first.
struct Dependence {
  std::string name;
  std::vector<std::string> works;
};

/// What a study and a model know of an engine: all by the names in its reports.
struct Engine {
  /// Throws for a name that it lacks.
  const Work& work(const std::string& name) const;

  std::vector<std::string> sizes;       // a prediction needs these,
  std::vector<std::string> more_sizes;  // and is better with these counts
  std::vector<Work> works;
  /// Counts of work in a report. Each is estimated from the sizes and the counts before it.
  std::vector<Dependence> counts;
  /// A stage that is not listed may depend on the works of the last, "other".
  std::vector<Dependence> stages;
  std::vector<std::string> memory_works;
  /// The work by which a weak study compares runs of different sizes.
  std::string main_work;
  /// The stages that a GPU can take over.
  std::vector<std::string> device_stages;
  /// A background stage that runs beside the device stages, so that only the longer counts.
  std::string overlapped_stage;
  /// Whether its ranks form the grid that choose_grid() gives for its rows and columns.
  bool has_grid = false;
};

/// Throws unless `command` runs an engine.
const Engine& engine_of(const std::string& command);

}  // namespace tercet::model
