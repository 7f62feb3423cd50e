#include "parallel/agreement.hpp"

#include <string>

namespace tercet {

void PendingError::agree(Communicator& ranks) const {
  const int first = ranks.allreduce_value(error_ ? ranks.rank() : ranks.size(), Reduction::min);
  if (first == ranks.size()) return;
  const ExitCode code = ranks.broadcast_value(error_ ? error_->code() : ExitCode::failed, first);
  std::string message = error_ ? error_->what() : "";
  ranks.broadcast_resizing(message, first);
  if (first != 0) message += fmt::format(" (on rank {})", first);
  throw AgreedError(Error(code, message));
}

}  // namespace tercet
