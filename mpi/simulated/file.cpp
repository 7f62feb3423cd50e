// SimGrid's MPI-IO moves no data, so each simulated rank opens the real file for itself.

#include "mpi/mpi_file.hpp"
#include "parallel/agreement.hpp"
#include "parallel/one_rank.hpp"

namespace tercet {

std::unique_ptr<SharedFile> open_mpi_file(Communicator& ranks, MPI_Comm, const std::string& path,
                                          SharedFile::Access access, const std::string& name) {
  std::unique_ptr<SharedFile> file;
  agreed(ranks, [&] { file = one_rank()->open(path, access, name); });
  return file;
}

}  // namespace tercet
