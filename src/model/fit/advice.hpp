#pragma once

#include "model/fit/model.hpp"

namespace tercet::model {

/// What a job may ask for.
struct Allowance {
  int nodes;
  int cores_a_node;
  int gpus;                    // a node
  double memory_bytes_a_node;  // may be infinite
  double least_efficiency;     // against the layout that uses the fewest core-seconds
};

struct Advice {
  Layout layout;
  Prediction prediction;
  double efficiency;
  std::string limiting_resource;  // of the prediction's first stage
  /// Of the work that GPUs can do, the share for the cores with which both end together.
  std::optional<double> cpu_share;
  std::int64_t wall_minutes;
};

/// The fastest layout that fits in memory and is efficient enough. Throws if none fits.
Advice advise(const Model& model, const Quantities& sizes, const Allowance& allowance);

}  // namespace tercet::model
