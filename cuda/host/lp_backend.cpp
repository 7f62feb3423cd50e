#include "cuda/host/lp_backend.hpp"

#include "cuda/lp/entry.hpp"
#include "lp/device_check.hpp"

namespace tercet::gpu {

lp::Devices lp_devices(Gpus& gpus, Communicator& ranks) {
  const auto claim = [&gpus, &ranks] {
    const auto open = [&](const Card& card) { return gpus.entry<LpEntry>().open(card); };
    const auto check = [&](const Card& card) { return lp::agrees_with_cpu(*open(card)); };
    std::vector<std::unique_ptr<lp::Device>> devices;
    for (const Card& card : gpus.claim(true, check, ranks)) devices.push_back(open(card));
    return devices;
  };
  return {claim, gpus.are_demanded()};
}

}  // namespace tercet::gpu
