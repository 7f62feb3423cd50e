#include "core/signals.hpp"

#include <unistd.h>

#include <csignal>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/output.hpp"

namespace tercet {

void handle_signals() {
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
