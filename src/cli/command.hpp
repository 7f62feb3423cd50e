#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"
#include "cli/report.hpp"
#include "core/deadline.hpp"
#include "cuda/host/gpus.hpp"
#include "parallel/checkpoint/options.hpp"
#include "parallel/communicator.hpp"

namespace tercet::cli {

/// What a command runs with, and what it leaves for the report and the summary.
struct Run {
  Communicator& ranks;
  int threads;                 // on this rank; OpenMP's default is set to it
  std::uint64_t memory_bytes;  // this rank's share of its node
  Deadline deadline;
  gpu::Gpus gpus;
  CheckpointOptions checkpoint = {};
  Report report = {};
  std::string summary = {};  // opens the closing line on standard error, such as "1200 hits"
};

class Command {
 public:
  virtual ~Command() = default;

  /// Binds the command's own flags; those that all commands take are added after them.
  virtual void declare(Options& options) = 0;
  /// Checks the parsed flags against each other. Must not communicate.
  virtual void validate(const Options& /*options*/) {}
  /// The files that the command reads or writes, which --report and --trace must not replace.
  virtual std::vector<std::string> files() const { return {}; }
  /// If not, it runs on one rank and takes none of the shared flags but --help.
  virtual bool computes() const { return true; }
  /// Whether run() honours Run::checkpoint; if not, --checkpoint is refused.
  virtual bool can_resume() const { return false; }
  /// Collective. Fails by throwing an AgreedError; one with the code `stopped` still gets a report.
  virtual void run(Run& run) = 0;
};

/// Writes to standard output.
void print_result(std::string_view text);

struct CommandEntry {
  std::string_view name;  // one word, or two as in "generate reads"
  std::string_view summary;
  std::string_view usage;     // what follows the name
  std::string_view examples;  // whole lines, indented by two spaces
  std::unique_ptr<Command> (*make)();
};

template <class Concrete>
std::unique_ptr<Command> make_command() {
  return std::make_unique<Concrete>();
}

}  // namespace tercet::cli
