#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tercet {

/// The cores that this process may run on.
std::vector<int> usable_cores();
/// Starts OpenMP's threads, each on a core of its own, if they are to fill this process's cores.
/// Left to the kernel, a new thread may wait several milliseconds behind the one that spins for it.
void start_threads(int threads);
/// The memory that this job may use on this node: the least of physical memory, its control
/// groups' limits and the address-space limit.
std::uint64_t usable_memory_bytes();
/// This process's largest resident size so far, mapped pages included.
std::uint64_t peak_memory_bytes();
/// The instruction set that Highway picks here.
std::string vector_target();
std::string host_name();

}  // namespace tercet
