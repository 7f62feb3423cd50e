#pragma once

// For main().

#include <functional>

#include "core/error.hpp"

namespace tercet {

/// Call first. A file opened in the place of a closed standard stream would receive its text.
void reserve_standard_streams();

/// SIGUSR1 makes every Deadline pass; SIGINT, SIGTERM and SIGHUP remove the drafts of open outputs
/// and exit.
void handle_signals();

/// An exception that nothing catches, on any thread, then removes the drafts, is reported under the
/// name `program`, and ends the process with its exit code after a call of `end_job`.
void handle_uncaught(const char* program, std::function<void(ExitCode)> end_job = {});

}  // namespace tercet
