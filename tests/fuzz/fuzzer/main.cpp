// libFuzzer's entry points. The arguments are libFuzzer's, --target=NAME and --seconds=S.
// Both time limits count processor time, so they mean the same on a busy machine.

#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

#include "fuzz/targets.hpp"

namespace {

const tercet::fuzz::Target* chosen = nullptr;
double total_seconds = 600;

void abort_after(int seconds) {
  const itimerval limit{.it_interval = {}, .it_value = {.tv_sec = seconds, .tv_usec = 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  for (const std::string word : std::span(*words, *count)) {
    for (const auto& target : tercet::fuzz::targets) {
      if (word == fmt::format("--target={}", target.name)) chosen = &target;
    }
    if (word.starts_with("--seconds=")) total_seconds = std::stod(word.substr(word.find('=') + 1));
  }
  tercet::fuzz::require(chosen != nullptr, "--target names a target");
  std::signal(SIGPROF, [](int) { std::abort(); });
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  abort_after(10);
  chosen->read({reinterpret_cast<const char*>(data), size});
  // This signal asks libFuzzer to print its figures and end.
  if (static_cast<double>(std::clock()) > total_seconds * CLOCKS_PER_SEC) std::raise(SIGUSR1);
  return 0;
}
