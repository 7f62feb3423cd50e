#include "cli/manual.hpp"

#include "cli/commands.hpp"

namespace tercet::cli {
namespace {

constexpr std::string_view manual_head = R"(.nh
.ad l
.SH NAME
tercet \- protein homology search, QR and linear programming on threads and MPI ranks
.SH SYNOPSIS
[\fBmpirun \-n\fR \fIRANKS\fR] \fBtercet\fR \fICOMMAND\fR [\fIOPTION\fR...]
.SH DESCRIPTION
The same command line runs alone, under \fBmpirun\fR and under \fBsrun \-\-mpi=pmix\fR.
Results go to standard output or the named file, which appears whole or not at all.
Progress and messages go to standard error.
An input may be compressed with gzip, bzip2, xz or zstd.
.SH COMMANDS
)";

constexpr std::string_view manual_tail = R"(.SH EXIT STATUS
.IP 0
Done. A proof that a model is infeasible or unbounded is a result.
.IP 1
The run failed: a full disk, too little memory, a device or numerical failure.
.IP 2
Bad usage or input.
.IP 3
Stopped by a limit or a signal.
.SH SEE ALSO
\fBmpirun\fR(1), \fBtercet\-glpsol \-\-help\fR, and the manual in \fIshare/doc/tercet\fR under the
installation's prefix.
)";

/// Text that roff prints as it is, whatever a line starts with.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (escaped.empty() || escaped.back() == '\n') escaped += "\\&";
    switch (letter) {
      case '-':
        escaped += "\\-";
        break;
      case '\\':
        escaped += "\\e";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

std::string option_list(const Options& options) {
  std::string text;
  for (const Options::Description& option : options.descriptions()) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.names),
                        roff(option.value_name), roff(option.help));
  }
  return text;
}

std::string command_section(const CommandEntry& entry) {
  Options options;
  const std::unique_ptr<Command> command = entry.make();
  command->declare(options);
  return fmt::format(".SS tercet {} {}\n{}.\n{}.PP\n.EX\n{}.EE\n", roff(entry.name),
                     roff(entry.usage), roff(entry.summary), option_list(options),
                     roff(entry.examples));
}

}  // namespace

std::string manual_page(const Options& shared) {
  std::string text = ".TH TERCET 1 \"\" \"tercet " TERCET_VERSION "\"\n";
  text += manual_head;
  for (const CommandEntry& entry : all_commands()) text += command_section(entry);
  return fmt::format("{}.SH OPTIONS OF EVERY COMMAND\n{}{}", text, option_list(shared),
                     manual_tail);
}

}  // namespace tercet::cli
