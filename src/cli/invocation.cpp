#include "cli/invocation.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "cli/commands.hpp"
#include "cli/diamond.hpp"
#include "cli/help.hpp"
#include "cli/manual.hpp"
#include "core/machine.hpp"
#include "core/output.hpp"
#include "core/progress.hpp"
#include "core/stage_timer.hpp"
#include "core/text.hpp"
#include "parallel/agreement.hpp"
#include "parallel/checkpoint/folder.hpp"
#include "parallel/resources.hpp"

namespace tercet::cli {
namespace {

using Arguments = std::span<const std::string>;

struct SharedFlags {
  void declare(Options& options) {
    options.group("Options of every command");
    options.integer("threads,p", "N", threads, 1, 4096,
                    "threads a rank (default: the rank's share of its cores)");
    options.integer("gpus", "N", gpus, 0, 1024,
                    "GPUs a node, 0 for none (default: those visible, for large work)");
    options.real("time-limit", "S", time_limit, 0, std::numeric_limits<double>::infinity(),
                 "stop after this many seconds, with exit code 3");
    options.text("checkpoint", "DIR", checkpoint.folder,
                 "save progress there, and resume from it when run again");
    options.real("checkpoint-interval", "S", checkpoint_interval, 0,
                 std::numeric_limits<double>::infinity(),
                 "seconds between saves (default: 60, or more where a save is slow)");
    options.text("report", "FILE", report, "write times, sizes and memory as JSON");
    options.text("trace", "FILE", trace, "write a timeline that Perfetto opens");
    options.flag("quiet", quiet, "no progress and no summary");
    declare_basic(options);
  }

  void declare_basic(Options& options) {
    options.flag("no-mpi", no_mpi, "under a launcher, run independent copies");
    options.flag("help,h", help, "show this help");
  }

  void settle_checkpoint(const Options& options, const Command& command, std::string_view name) {
    if (options.given("checkpoint-interval")) {
      if (checkpoint.folder.empty()) throw InputError("--checkpoint-interval needs --checkpoint");
      checkpoint.interval = checkpoint_interval;
    }
    if (!options.given("checkpoint")) return;
    if (checkpoint.folder.empty()) throw InputError("--checkpoint: the folder's name is empty");
    if (!command.can_resume()) throw InputError("--checkpoint: {} cannot be resumed", name);
  }

  int threads = 0;
  int gpus = -1;
  double time_limit = std::numeric_limits<double>::infinity();
  CheckpointOptions checkpoint;
  double checkpoint_interval = 0;
  std::string report;
  std::string trace;
  bool quiet = false;
  bool no_mpi = false;
  bool help = false;
};

void print_once(std::string_view text, Communicator& ranks) {
  agreed_on_root(ranks, [&] { print_result(text); });
}

void check_same_arguments(Arguments arguments, Communicator& ranks) {
  const std::string mine = fmt::to_string(fmt::join(arguments, std::string_view("\0", 1)));
  std::string first = mine;
  ranks.broadcast_resizing(first);
  agreed(ranks, [&] {
    if (mine != first) throw InputError("the ranks were given different arguments");
  });
}

std::size_t words_in(std::string_view name) { return 1 + std::ranges::count(name, ' '); }

CommandEntry entry_named_by(Arguments arguments) {
  if (arguments.empty()) throw InputError("no command given\n\n{}", program_help());
  std::vector<std::string_view> completions;
  for (const CommandEntry& entry : all_commands()) {
    const Arguments words = arguments.first(std::min(arguments.size(), words_in(entry.name)));
    if (fmt::to_string(fmt::join(words, " ")) == entry.name) return entry;
    if (entry.name.starts_with(arguments[0] + ' ')) completions.push_back(entry.name);
  }
  if (!completions.empty()) throw InputError("choose one of: {}", fmt::join(completions, ", "));
  throw InputError("unknown command {}; see tercet --help", excerpt(arguments[0]));
}

bool asks_for_program_help(Arguments arguments) {
  if (arguments.empty()) return false;
  const bool after_generate = arguments[0] == "generate" && arguments.size() > 1;
  const std::string& word = arguments[after_generate ? 1 : 0];
  return word == "--help" || word == "-h" || word == "help";
}

/// The files of --report and --trace: opened before the work, written after it.
class Records {
 public:
  Records(const SharedFlags& flags, std::vector<std::string> taken, Communicator& ranks)
      : flags_(flags), ranks_(ranks) {
    agreed_on_root(ranks, [&] {
      open(report_, flags.report, taken);
      open(trace_, flags.trace, taken);
    });
  }

  void write(const Report& report, std::string_view command, double seconds) {
    if (!flags_.report.empty()) {
      commit(report_, report_text(report, std::string(command), seconds, ranks_));
    }
    if (flags_.trace.empty()) return;
    PendingError pending;
    write_trace([&](std::string_view text) { pending.attempt([&] { trace_->write(text); }); },
                ranks_);
    pending.agree(ranks_);
    commit(trace_, "");
  }

 private:
  static void open(std::optional<OutputFile>& file, const std::string& path,
                   std::vector<std::string>& taken) {
    if (!path.empty()) file.emplace(path, taken).claim_among(taken);
  }

  void commit(std::optional<OutputFile>& file, std::string_view text) {
    agreed_on_root(ranks_, [&] {
      file->write(text);
      file->commit();
    });
  }

  const SharedFlags& flags_;
  Communicator& ranks_;
  std::optional<OutputFile> report_;
  std::optional<OutputFile> trace_;
};

Run prepare_run(const SharedFlags& flags, Communicator& ranks) {
  const Resources share = share_of_node(ranks);
  Run run{ranks, flags.threads > 0 ? flags.threads : share.threads, share.memory_bytes,
          Deadline(flags.time_limit),
          gpu::Gpus(flags.gpus < 0 ? std::nullopt : std::optional(flags.gpus))};
  run.gpus.check_demand(ranks);
  run.checkpoint = flags.checkpoint;
  omp_set_num_threads(run.threads);
  start_threads(run.threads);
  run.report.settings = {{"ranks", ranks.size()}, {"threads", run.threads}};
  run.report.settings["nodes"] = share.nodes;
  if (ranks.is_root() && !flags.quiet) {
    Progress::set_style(isatty(STDERR_FILENO) != 0 ? Progress::Style::bar : Progress::Style::lines);
  }
  ranks.barrier();  // so that all ranks' spans count from one moment
  start_stage_clock(!flags.trace.empty());
  return run;
}

void print_summary(const Run& run, double seconds) {
  const auto memory = run.ranks.allreduce_value(peak_memory_bytes(), Reduction::max);
  if (!run.ranks.is_root() || run.summary.empty()) return;
  const int gpus = run.gpus.used_a_node();
  fmt::print(stderr, "{}; {:.2f} s on {} x {} threads{}, peak memory {} a rank\n", run.summary,
             seconds, run.ranks.size(), run.threads,
             gpus == 0 ? "" : fmt::format(" and {} GPU{} a node", gpus, gpus == 1 ? "" : "s"),
             format_bytes(memory));
}

bool holds_a_save(const std::string& folder) {
  return !folder.empty() && access(CheckpointFolder(folder).manifest_path().c_str(), F_OK) == 0;
}

void execute(const CommandEntry& entry, Command& command, const SharedFlags& flags,
             Communicator& ranks, const Stopwatch& watch) {
  Run run = prepare_run(flags, ranks);
  Records records(flags, command.files(), ranks);
  const bool resumes = holds_a_save(flags.checkpoint.folder);
  std::exception_ptr stop;
  try {
    ranks.size() > 1 ? command.run(run) : agreed(ranks, [&] { command.run(run); });
  } catch (const AgreedError& error) {
    if (error.code() != ExitCode::stopped) throw;
    stop = std::current_exception();
  }
  const double seconds = ranks.allreduce_value(watch.seconds(), Reduction::max);
  run.report.settings["gpus"] = run.gpus.used_a_node();
  run.report.settings["whole_run"] = !stop && !resumes;
  records.write(run.report, entry.name, seconds);
  if (!flags.quiet) print_summary(run, seconds);
  if (stop) std::rethrow_exception(stop);
}

}  // namespace

void print_result(std::string_view text) {
  OutputFile out("-");
  out.write(text);
  out.commit();
}

void invoke(Arguments arguments, Communicator& ranks) {
  const Stopwatch watch;
  check_same_arguments(arguments, ranks);
  if (asks_for_program_help(arguments)) return print_once(program_help(), ranks);
  if (!arguments.empty() && (arguments[0] == "--version" || arguments[0] == "version")) {
    return print_once(version_line(arguments), ranks);
  }

  CommandEntry entry{};
  std::unique_ptr<Command> command;
  Options options;
  SharedFlags flags;
  if (!arguments.empty() && arguments[0] == "--manual") {
    flags.declare(options);
    return print_once(manual_page(options), ranks);
  }
  agreed(ranks, [&] {
    entry = entry_named_by(arguments);
    command = entry.make();
    command->declare(options);
    command->computes() ? flags.declare(options) : flags.declare_basic(options);
    options.parse(arguments.subspan(words_in(entry.name)));
    if (flags.help) return;
    if (!command->computes() && ranks.size() > 1) {
      throw InputError("start {} without a launcher", entry.name);
    }
    flags.settle_checkpoint(options, *command, entry.name);
    command->validate(options);
  });
  if (flags.help) return print_once(command_help(entry, options), ranks);
  execute(entry, *command, flags, ranks, watch);
}

}  // namespace tercet::cli
