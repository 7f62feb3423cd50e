#pragma once

#include <exception>

namespace tercet {

/// For main(). SIGUSR1 makes every Deadline pass; SIGINT, SIGTERM and SIGHUP remove the drafts of
/// open outputs and exit.
/// An exception that nothing can catch does the same with exit code 1, and is reported.
void handle_signals();

/// Call first. A file opened in the place of a closed standard stream would receive its text.
void reserve_standard_streams();

/// What to tell the user.
const char* message_of(const std::exception& error);

}  // namespace tercet
