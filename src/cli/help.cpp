#include "cli/help.hpp"

#include "cli/commands.hpp"

namespace tercet::cli {

std::string program_help() {
  std::string text =
      "Protein homology search, QR and linear programming, on threads and MPI ranks.\n\n"
      "Usage: [mpirun -n RANKS] tercet COMMAND [OPTION...]\n\nCommands:\n";
  for (const CommandEntry& entry : all_commands()) {
    text += fmt::format("  {:<18}  {}\n", entry.name, entry.summary);
  }
  return text + "\n'tercet COMMAND --help' gives a command's options and examples.\n";
}

std::string command_help(const CommandEntry& entry, const Options& options) {
  return fmt::format("{}.\n\nUsage: tercet {} {}\n{}\nExamples:\n{}", entry.summary, entry.name,
                     entry.usage, options.help(), entry.examples);
}

}  // namespace tercet::cli
