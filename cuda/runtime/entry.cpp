#include <nvtx3/nvToolsExt.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"
#include "cuda/host/plugin.hpp"
#include "cuda/runtime/check.hpp"

namespace tercet::gpu {
namespace {

void attach(StageLedger& ledger) {
  share_stage_ledger(ledger);
  ledger.send_ranges_to({[](const char* stage) { nvtxRangePushA(stage); }, [] { nvtxRangePop(); }});
}

std::vector<Card> usable_cards() {
  constexpr int least_generation = 8;
  int count = 0;
  TERCET_CUDA(cudaGetDeviceCount(&count));
  std::vector<Card> cards;
  for (int number = 0; number < count; ++number) {
    cudaDeviceProp properties{};
    TERCET_CUDA(cudaGetDeviceProperties(&properties, number));
    if (properties.major < least_generation) continue;
    cards.push_back({number, std::to_array(properties.uuid.bytes), properties.name,
                     properties.totalGlobalMem, properties.multiProcessorCount});
  }
  if (cards.empty())
    throw RunError("no card has compute capability {}.0 or more", least_generation);
  return cards;
}

}  // namespace

TERCET_GPU_EXPORT const RuntimeEntry tercet_gpu_runtime{TERCET_VERSION, attach, usable_cards};

}  // namespace tercet::gpu
