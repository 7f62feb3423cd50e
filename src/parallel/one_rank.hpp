#pragma once

#include <memory>

#include "parallel/communicator.hpp"

namespace tercet {

/// The communicator of a run without MPI.
std::unique_ptr<Communicator> one_rank();

}  // namespace tercet
