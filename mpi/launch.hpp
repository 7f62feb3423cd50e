#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/error.hpp"
#include "parallel/communicator.hpp"

namespace tercet {

/// The ranks of this process's job. MPI takes 0.3 s to start, so it starts only under a launcher.
class Launch {
 public:
  /// Without `allow_mpi` each process is a job of its own, also under a launcher.
  explicit Launch(bool allow_mpi = true);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  Communicator& ranks() { return *ranks_; }
  bool uses_mpi() const { return uses_mpi_; }

  /// Throws if the launcher started more processes than joined, as a launcher from another MPI
  /// does: each would otherwise do the whole job and write the same file.
  void check_all_joined() const;

  /// Ends every rank at once.
  [[noreturn]] void abort(ExitCode code) const;

 private:
  bool uses_mpi_;
  std::unique_ptr<Communicator> ranks_;
};

/// The first line of the MPI library's description of itself.
std::string mpi_library_version();
/// Whether that library is SimGrid's, whose ranks and clocks are simulated.
inline bool is_simulated() { return mpi_library_version().starts_with("SMPI"); }

}  // namespace tercet
