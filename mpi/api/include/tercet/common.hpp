#pragma once

// Every function of the API is collective over the communicator that it is given, and works on a
// duplicate of it. MPI must be running, at MPI_THREAD_FUNNELED or above.

#include <mpi.h>

#include <stdexcept>
#include <string>

#define TERCET_API [[gnu::visibility("default")]]

namespace tercet::api {

struct Hardware {
  int threads = 0;  ///< Of this rank; 0 for its share of the cores that it may run on.
  int gpus = 0;     ///< Of each node, as with --gpus.
};

/// A failure that all ranks throw together; the communicator stays usable. Any other exception is
/// one rank's alone, and the others will wait for it: call MPI_Abort.
class TERCET_API Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  /// The program's exit code: 1 for a failed run, 2 for bad input.
  int code() const { return code_; }

 private:
  int code_;
};

}  // namespace tercet::api
