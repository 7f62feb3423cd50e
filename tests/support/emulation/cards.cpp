#include "support/emulation/cards.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace tercet::emulation {
namespace {

thread_local int card_of_thread = 0;

long setting(const char* name, long otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::atol(text);
}

}  // namespace

int card_count() { return static_cast<int>(setting("TERCET_EMULATED_GPUS", 1)); }
std::size_t card_memory() { return setting("TERCET_EMULATED_MEMORY", 1 << 30); }
long launches_before_crash() { return setting("TERCET_EMULATED_LAUNCHES", 0); }

Fault fault_of(int card) {
  const char* text = std::getenv("TERCET_EMULATED_FAULT");
  if (text == nullptr || card != 0) return Fault::none;
  return std::string_view(text) == "crash" ? Fault::crash : Fault::corrupt;
}

int current_card() { return card_of_thread; }

std::unique_lock<std::recursive_mutex> lock_runtime() {
  static std::recursive_mutex lock;
  return std::unique_lock(lock);
}

cudaError_t refuse(cudaError_t error, const char* reason) {
  std::fprintf(stderr, "emulation: %s\n", reason);
  return error;
}

}  // namespace tercet::emulation

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorLaunchFailure:
      return "unspecified launch failure";
    default:
      return "invalid use";
  }
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = tercet::emulation::card_count();
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {
      "emulated", {{static_cast<char>(device + 1)}}, tercet::emulation::card_memory(), 9, 2};
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  *value = 2;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) {
  return cudaErrorInvalidValue;  // The cards are not linked.
}

cudaError_t cudaSetDevice(int device) {
  tercet::emulation::card_of_thread = device;
  return device < tercet::emulation::card_count() ? cudaSuccess : cudaErrorInvalidValue;
}
