#pragma once

#include <mpi.h>

#include <memory>

#include "parallel/communicator.hpp"

namespace tercet {

/// Collective. Works on a duplicate of `handle`, so that the caller's messages stay apart from
/// ours.
std::unique_ptr<Communicator> communicator_over(MPI_Comm handle);

}  // namespace tercet
