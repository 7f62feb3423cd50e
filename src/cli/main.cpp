#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "cli/diamond.hpp"
#include "cli/invocation.hpp"
#include "core/signals.hpp"
#include "mpi/launch.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

/// Any failure but an agreed one is left uncaught. Unwinding would have this rank wait, in the
/// destructors of transfers and shared files, for ranks that do not know of it.
ExitCode run_program(const std::vector<std::string>& arguments) {
  reserve_standard_streams();
  Launch launch(std::ranges::find(arguments, "--no-mpi") == arguments.end());
  handle_signals();
  handle_uncaught("tercet", [&](ExitCode code) {
    if (launch.ranks().size() > 1) launch.abort(code);
  });
  try {
    agreed(launch.ranks(), [&] { launch.check_all_joined(); });
    invoke(arguments, launch.ranks());
    return ExitCode::done;
  } catch (const AgreedError& error) {
    if (launch.ranks().is_root()) std::fprintf(stderr, "tercet: %s\n", error.what());
    return error.code();
  }
}

}  // namespace
}  // namespace tercet::cli

// Visible, so that SimGrid can start it.
// NOLINTNEXTLINE(bugprone-exception-escape): see handle_uncaught()
[[gnu::visibility("default")]] int main(int count, char** words) {
  using namespace tercet::cli;
  return static_cast<int>(run_program(arguments_meant(words[0], {words + 1, words + count})));
}
