#include <fmt/format.h>

#include "cli/commands.hpp"
#include "core/machine.hpp"
#include "core/output.hpp"
#include "core/text.hpp"
#include "mpi/launch.hpp"
#include "parallel/agreement.hpp"

namespace tercet::cli {
namespace {

std::string described(const std::vector<gpu::Card>& cards) {
  std::vector<std::string> parts;
  parts.reserve(cards.size());
  for (const gpu::Card& card : cards) {
    parts.push_back(fmt::format("{} with {}", card.label(), format_bytes(card.memory_bytes)));
    if (card.sharers > 1) parts.back() += fmt::format(" for {} ranks", card.sharers);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

class InfoCommand final : public Command {
 public:
  void declare(Options&) override {}

  void run(Run& run) override {
    const std::vector<gpu::Card> cards = run.gpus.claim(
        true, [](const gpu::Card&) { return true; }, run.ranks);
    const std::string gpus =
        run.gpus.visible().empty() ? "none; " + run.gpus.why_none() : described(run.gpus.visible());
    const std::vector<std::string> rank_lines = run.ranks.gather(fmt::format(
        "rank {}: host {}, {}, {} threads on cores {}, {} of memory{}\n", run.ranks.rank(),
        host_name(), vector_target(), run.threads, fmt::join(usable_cores(), ","),
        format_bytes(run.memory_bytes), cards.empty() ? "" : ", " + described(cards)));
    agreed_on_root(run.ranks, [&] {
      OutputFile out("-");
      out.write(fmt::format("version: {}\n", TERCET_VERSION));
      out.write(fmt::format("vector target: {}\n", vector_target()));
      out.write(fmt::format("MPI: {}\n", mpi_library_version()));
      out.write(fmt::format("GPUs: {}\n", gpus));
      for (const std::string& line : rank_lines) out.write(line);
      out.commit();
    });
  }
};

}  // namespace

CommandEntry info_command() {
  return {"info", "Show the version, the vector target, MPI, and each rank's cores and GPUs", "",
          "  tercet info\n"
          "  mpirun -n 4 tercet info    # check how a launcher places ranks\n",
          make_command<InfoCommand>};
}

}  // namespace tercet::cli
