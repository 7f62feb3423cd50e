#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/engines.hpp"
#include "parallel/communicator.hpp"

namespace tercet::model {

/// Units of work a second on one core: with the node otherwise idle, and with all its cores busy.
struct Rate {
  double alone;
  double loaded;
};

struct Network {
  double latency;    // seconds, one way
  double bandwidth;  // bytes a second
};

/// Where nothing was measured, round figures stand in. They only set the coefficients' scale.
struct Machine {
  /// Units of work a second for each of `busy` cores of a node; or messages or bytes a second.
  double rate(Resource resource, double busy) const;

  int cores = 0;  // that were loaded on a node; 0 if not calibrated
  /// For the first four Resources: flops, sorted keys, bytes, and reads at random places.
  std::array<Rate, 4> rates{{{1e11, 1e11}, {1e7, 1e7}, {1e10, 1e10}, {1e8, 1e8}}};
  std::optional<Network> network;
};

const char* name_of(Resource resource);

/// Collective. Takes about three seconds. The network is timed between the first and last ranks.
Machine calibrate(int threads, Communicator& ranks);

/// Runs independent multiply-adds on the widest vectors; returns how many flops.
double spend_flops();

}  // namespace tercet::model
