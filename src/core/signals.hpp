#pragma once

namespace tercet {

/// For main(). SIGUSR1 makes every Deadline pass; SIGINT, SIGTERM and SIGHUP remove the drafts of
/// open outputs and exit.
void handle_signals();

}  // namespace tercet
