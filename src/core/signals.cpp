#include "core/signals.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/output.hpp"

namespace tercet {
namespace {

/// An exception cannot leave a thread or an OpenMP region. Exiting also ends the other ranks.
[[noreturn]] void fail_from_thread() {
  static std::recursive_mutex first_only;
  first_only.lock();
  remove_drafts();
  if (!std::current_exception()) std::abort();
  try {
    throw;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tercet: %s\n", message_of(error));
  }
  _exit(static_cast<int>(ExitCode::failed));
}

}  // namespace

const char* message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

void handle_signals() {
  std::set_terminate(fail_from_thread);
  std::atexit(remove_drafts);  // OpenMP exits if it cannot start a thread
  // A closed pipe or an oversized file then fails the write, which we report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGUSR1, [](int) { Deadline::request_stop(); });
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto earlier = std::signal(signal, [](int) {
      remove_drafts();
      _exit(static_cast<int>(ExitCode::stopped));
    });
    if (earlier == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

}  // namespace tercet
