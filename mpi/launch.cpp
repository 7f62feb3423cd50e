#include "mpi/launch.hpp"

#include <mpi.h>

#include <array>
#include <cstdlib>

#include "core/text.hpp"
#include "mpi/mpi_communicator.hpp"
#include "parallel/one_rank.hpp"

namespace tercet {
namespace {

std::optional<std::int64_t> environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? parse_integer(value) : std::nullopt;
}

/// The innermost launcher's count: mpirun inside a Slurm job leaves Slurm's count of its daemons.
std::optional<std::int64_t> processes_started() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto count = environment_number(name)) return count;
  }
  return std::nullopt;
}

/// SLURM_NTASKS and SLURM_PROCID are set in a batch shell too, so they prove nothing.
bool under_launcher() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_SIZE"}) {
    if (std::getenv(name) != nullptr) return true;
  }
  return environment_number("SLURM_STEP_NUM_TASKS").value_or(1) > 1;
}

}  // namespace

Launch::Launch(bool allow_mpi) : uses_mpi_(allow_mpi && under_launcher()) {
  int thread_support = 0;
  if (uses_mpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_support);
  ranks_ = uses_mpi_ ? communicator_over(MPI_COMM_WORLD) : one_rank();
}

Launch::~Launch() {
  ranks_.reset();
  if (uses_mpi_) MPI_Finalize();
}

void Launch::check_all_joined() const {
  const std::int64_t started = processes_started().value_or(ranks_->size());
  if (!uses_mpi_ || started == ranks_->size()) return;
  throw InputError(
      "the launcher started {} processes but MPI sees {}; use the mpirun of {}, or srun "
      "--mpi=pmix, or pass --no-mpi for independent copies",
      started, ranks_->size(), mpi_library_version());
}

void Launch::abort(ExitCode code) const {
  if (uses_mpi_) MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  std::_Exit(static_cast<int>(code));
}

std::string mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> description{};
  int length = 0;
  MPI_Get_library_version(description.data(), &length);
  const std::string text = description.data();
  return text.substr(0, text.find_first_of(",\n"));
}

}  // namespace tercet
