#include "model/study/runner.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>

#include "core/error.hpp"
#include "core/input.hpp"
#include "core/output.hpp"

namespace tercet::model {
namespace {

namespace fs = std::filesystem;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Runs a program without a shell, and returns its exit code. Its messages go to `log`.
int run_to_end(Words words, const std::string& log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw RunError("cannot start {}: {}", words[0], std::strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

[[noreturn]] void fail_with_log(int code, const std::string& log) {
  constexpr std::size_t shown = 1500;
  const FileText file(log);
  std::string_view text = file.text().substr(0, file.text().find_last_not_of('\n') + 1);
  text.remove_prefix(text.size() - std::min(text.size(), shown));
  throw Error(code == 2 || code == 3 ? static_cast<ExitCode>(code) : ExitCode::failed,
              fmt::format("a run ended with exit code {}; {} says:\n{}", code, log, text));
}

void run_or_fail(const Words& words, const std::string& log) {
  if (const int code = run_to_end(words, log); code != 0) fail_with_log(code, log);
}

class Runner {
 public:
  Runner(const Study& study, bool quiet) : study_(study), quiet_(quiet) {
    setenv("TERCET", program_.c_str(), 1);  // for the scripts
    setenv("TERCET_SIMULATED", (prefix_ / "lib/libtercet_simulated.so").c_str(), 0);
  }

  /// Whether the run is now in the queue.
  bool start(const Point& point, int repeat) {
    const std::string stem = study_.stem(point, repeat);
    if (is_queued(stem)) return true;
    if (finished_run(study_, point, repeat)) return false;  // it has just left the queue
    prepare_input(point);
    if (!quiet_) {
      const char* verb = !is_batch()                 ? "running"
                         : fs::exists(stem + ".job") ? "queueing again"
                                                     : "queueing";
      fmt::print(stderr, "{} {}\n", verb, fs::path(stem).filename().string());
    }
    run_or_fail(invocation(point, stem), stem + ".log");
    return is_batch();
  }

  bool is_queued(const std::string& stem) const {
    if (!is_batch() || !fs::exists(stem + ".job")) return false;
    const int code = run_to_end({submit(), "--is-live", stem + ".job"}, stem + ".log");
    if (code > 1) fail_with_log(code, stem + ".log");
    return code == 0;
  }

 private:
  bool is_batch() const { return study_.on == "slurm" || study_.on == "pbs"; }
  std::string submit() const { return jobs_ / study_.on / "submit"; }

  Words invocation(const Point& point, const std::string& stem) const {
    const Words command =
        expand(study_.commands.back() + Words{"--threads", "{threads}", "--gpus", "{gpus}"},
               point) +
        Words{"--report=" + stem + ".json"};
    const Words launcher = expand(study_.launcher, point);
    const std::string ranks = std::to_string(point.ranks);
    if (is_batch()) {
      return Words{submit()} + command + launcher +
             Words{"--ranks", ranks, "--once", "--job-dir", stem + ".job"};
    }
    if (study_.on == "simulated")
      return Words{jobs_ / "simulate", "-n", ranks} + launcher + command;
    const Words usual = point.ranks == 1
                            ? Words{}
                            : Words{"mpirun", "-n", "{ranks}", "--map-by", "slot:PE={threads}"};
    return (launcher.empty() ? expand(usual, point) : launcher) + Words{program_} + command;
  }

  /// Once for each size.
  void prepare_input(const Point& point) const {
    for (std::size_t step = 0; step + 1 < study_.commands.size(); ++step) {
      const Words command = expand(study_.commands[step], point);
      const std::string stem =
          study_.folder / "runs" / fmt::format("input{}-size{}", step + 1, point.size);
      if (fs::exists(stem + ".done")) continue;
      run_or_fail(Words{program_} + command, stem + ".log");
      OutputFile(stem + ".done").commit();
    }
  }

  const Study& study_;
  bool quiet_;
  fs::path program_ = fs::read_symlink("/proc/self/exe");
  fs::path prefix_ = program_.parent_path().parent_path();
  fs::path jobs_ = prefix_ / "share/tercet/jobs";
};

}  // namespace

std::optional<RunRecord> finished_run(const Study& study, const Point& point, int repeat) {
  const std::string path = study.stem(point, repeat) + ".json";
  if (!fs::exists(path)) return std::nullopt;
  RunRecord run = read_report(path);
  if (run.layout.ranks != point.ranks) {
    throw InputError("{}: that run had {} ranks, not {}; remove it, and mend --launch", path,
                     run.layout.ranks, point.ranks);
  }
  return run.whole ? std::optional(std::move(run)) : std::nullopt;
}

int run_missing(const Study& study, bool wait, bool quiet) {
  Runner runner(study, quiet);
  std::vector<std::pair<Point, int>> queued;
  // Repeats are far apart, so that a passing disturbance spoils only one of each point's. Their
  // order changes, because a run is faster in memory that the one before has just used.
  for (int repeat = 1; repeat <= study.repeats; ++repeat) {
    std::vector<Point> points = study.points();
    if (repeat > 1) std::ranges::shuffle(points, std::mt19937(repeat));
    for (const Point& point : points) {
      if (finished_run(study, point, repeat)) continue;
      if (runner.start(point, repeat)) queued.emplace_back(point, repeat);
    }
  }
  if (!wait) return static_cast<int>(queued.size());
  std::chrono::duration<double> pause(0.5);
  for (const auto& [point, repeat] : queued) {
    const std::string stem = study.stem(point, repeat);
    for (; runner.is_queued(stem);
         pause = std::min<decltype(pause)>(1.1 * pause, std::chrono::minutes(1))) {
      std::this_thread::sleep_for(pause);
    }
    if (!finished_run(study, point, repeat)) throw RunError("a job failed; see {}.job", stem);
  }
  return 0;
}

}  // namespace tercet::model
