#include "cuda/host/plugin.hpp"

#include <dlfcn.h>

#include <string_view>

#include "core/error.hpp"
#include "core/stage_ledger.hpp"

namespace tercet::gpu {
namespace {

void* open_library(const char* path, const char* what) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw RunError("{} cannot be loaded: {}", what, dlerror());
  return library;
}

void* open_plugin(const std::string& path) {
  if (!path.empty()) return open_library(path.c_str(), "the GPU plugin");
  // The plugin brings in cuBLAS, which takes 0.1 s that a host without a driver need not spend.
  open_library("libcuda.so.1", "the NVIDIA driver");
  return open_library("$ORIGIN/../lib/libtercet_cuda.so", "the GPU plugin");
}

}  // namespace

Plugin::Plugin(const std::string& path) : library_(open_plugin(path)) {
  const auto& runtime = entry<RuntimeEntry>();
  if (std::string_view(runtime.version) != TERCET_VERSION)
    throw RunError("the GPU plugin is of version {}, not {}", runtime.version, TERCET_VERSION);
  runtime.attach(stage_ledger());
}

const void* Plugin::address_of(const char* symbol) const {
  const void* address = dlsym(library_, symbol);
  if (address == nullptr) throw RunError("the GPU plugin is not tercet's: {}", dlerror());
  return address;
}

}  // namespace tercet::gpu
