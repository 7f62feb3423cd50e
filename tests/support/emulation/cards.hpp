#pragma once

#include <cuda_runtime.h>

#include <mutex>

namespace tercet::emulation {

/// What TERCET_EMULATED_FAULT makes go wrong on card 0, to test what the program does then.
enum class Fault {
  none,
  corrupt,  // "corrupt": copies of 64 bytes and more to the host arrive as zeros
  crash     // "crash": kernels fail once TERCET_EMULATED_LAUNCHES of them have run
};

// Each is read from the environment when it is asked for.
int card_count();           // TERCET_EMULATED_GPUS, 1 by default
std::size_t card_memory();  // TERCET_EMULATED_MEMORY in bytes, 1 GiB by default
Fault fault_of(int card);
long launches_before_crash();

/// The calling thread's.
int current_card();
/// Held by every call of the runtime.
std::unique_lock<std::recursive_mutex> lock_runtime();
/// Writes the reason to standard error, as a code alone says little.
cudaError_t refuse(cudaError_t error, const char* reason);

}  // namespace tercet::emulation
