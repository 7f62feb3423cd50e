#pragma once

// The plugin exports one constant for each of its parts: a struct of function pointers whose
// `symbol` is the constant's name. Each part declares its struct in a header that needs no CUDA.

#include <string>
#include <vector>

#include "cuda/host/card.hpp"

#define TERCET_GPU_EXPORT extern "C" [[gnu::visibility("default")]]

namespace tercet {
class StageLedger;
}

namespace tercet::gpu {

struct RuntimeEntry {
  static constexpr const char* symbol = "tercet_gpu_runtime";

  /// First in every version. The plugin shares C++ types with the program, so the two must match.
  const char* version;
  /// Sends the plugin's times to the ledger, and the ledger's ranges to NVTX.
  void (*attach)(StageLedger& ledger);
  /// The cards that the plugin's code can run on. Throws a RunError that says why if there are
  /// none.
  std::vector<Card> (*cards)();
};

/// Stays loaded until the process ends, as the objects that it makes need its code.
class Plugin {
 public:
  /// `path` is empty for the installed plugin. Throws a RunError that says why it cannot be loaded.
  explicit Plugin(const std::string& path);

  template <class Entry>
  const Entry& entry() const {
    return *static_cast<const Entry*>(address_of(Entry::symbol));
  }

 private:
  const void* address_of(const char* symbol) const;

  void* library_;
};

}  // namespace tercet::gpu
