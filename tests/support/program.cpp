#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "support/files.hpp"

namespace tercet::test {

Outcome run_program(const std::vector<std::string>& words, const std::string& input) {
  const ScratchFolder folder;
  const std::string out = folder.path("out");
  const std::string err = folder.path("err");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + words[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err)};
}

std::vector<std::string> tercet_command(int ranks) {
  if (ranks == 0) return {TERCET_PROGRAM};
  // Open MPI leaks, which LeakSanitizer would make our failure.
  return {"env", "LSAN_OPTIONS=detect_leaks=0", TERCET_MPIEXEC,
          "-n",  std::to_string(ranks),         TERCET_PROGRAM};
}

Outcome run_tercet(const std::vector<std::string>& arguments, int ranks, const std::string& input) {
  std::vector<std::string> words = tercet_command(ranks);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_program(words, input);
}

}  // namespace tercet::test
