#pragma once

#include <mpi.h>

#include <memory>
#include <string>

#include "parallel/communicator.hpp"

namespace tercet {

/// Collective over `ranks`, whose handle is `handle`. A failure to open is agreed.
std::unique_ptr<SharedFile> open_mpi_file(Communicator& ranks, MPI_Comm handle,
                                          const std::string& path, SharedFile::Access access,
                                          const std::string& name);

}  // namespace tercet
