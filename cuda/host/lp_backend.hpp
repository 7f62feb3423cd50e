#pragma once

#include "cuda/host/gpus.hpp"
#include "lp/devices.hpp"

namespace tercet::gpu {

/// This rank's cards for the LP engine. They are started and checked when a solve first wants them.
/// Both arguments must outlast the result.
lp::Devices lp_devices(Gpus& gpus, Communicator& ranks);

}  // namespace tercet::gpu
