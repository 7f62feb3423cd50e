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

const char* program_name = nullptr;
std::function<void(ExitCode)> end_other_ranks;

ExitCode report_current_exception() {
  const auto report = [](const char* message, ExitCode code) {
    std::fprintf(stderr, "%s: %s\n", program_name, message);
    return code;
  };
  try {
    throw;
  } catch (const Error& error) {
    return report(error.what(), error.code());
  } catch (const std::bad_alloc&) {
    return report("out of memory", ExitCode::failed);
  } catch (const std::exception& error) {
    return report(error.what(), ExitCode::failed);
  } catch (...) {
    std::abort();
  }
}

[[noreturn]] void fail_uncaught() {
  static std::mutex first_thread_only;
  first_thread_only.lock();
  remove_drafts();
  if (!std::current_exception()) std::abort();
  const ExitCode code = report_current_exception();
  if (end_other_ranks) end_other_ranks(code);
  _exit(static_cast<int>(code));
}

}  // namespace

void handle_uncaught(const char* program, std::function<void(ExitCode)> end_job) {
  program_name = program;
  end_other_ranks = std::move(end_job);
  std::set_terminate(fail_uncaught);
  std::atexit(remove_drafts);  // OpenMP exits if it cannot start a thread
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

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
