#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "cli/invocation.hpp"
#include "core/signals.hpp"
#include "mpi/launch.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

void print_failure(const char* message) { std::fprintf(stderr, "tercet: %s\n", message); }

/// The other ranks do not know of this failure and would wait for ever.
ExitCode fail_alone(Launch& launch, const char* message, ExitCode code) {
  print_failure(message);
  if (launch.ranks().size() > 1) launch.abort(code);
  return code;
}

ExitCode run_program(const std::vector<std::string>& arguments) {
  reserve_standard_streams();
  Launch launch(std::ranges::find(arguments, "--no-mpi") == arguments.end());
  handle_signals();
  try {
    agreed(launch.ranks(), [&] { launch.check_all_joined(); });
    invoke(arguments, launch.ranks());
    return ExitCode::done;
  } catch (const AgreedError& error) {
    if (launch.ranks().is_root()) print_failure(error.what());
    return error.code();
  } catch (const Error& error) {
    return fail_alone(launch, error.what(), error.code());
  } catch (const std::exception& error) {
    return fail_alone(launch, message_of(error), ExitCode::failed);
  }
}

}  // namespace
}  // namespace tercet::cli

// Visible, so that SimGrid can start it.
[[gnu::visibility("default")]] int main(int count, char** words) {
  return static_cast<int>(tercet::cli::run_program({words + 1, words + count}));
}
