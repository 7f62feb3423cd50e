#pragma once

#include <memory>

#include "cuda/host/card.hpp"
#include "lp/devices.hpp"

namespace tercet::gpu {

struct LpEntry {
  static constexpr const char* symbol = "tercet_gpu_lp";

  std::unique_ptr<lp::Device> (*open)(const Card& card);
};

}  // namespace tercet::gpu
