#pragma once

#include <new>
#include <optional>

#include "core/error.hpp"
#include "parallel/communicator.hpp"

namespace tercet {

/// An error that every rank is throwing, so that the job can end in order with one message.
/// Any other exception that escapes on one of several ranks aborts the job.
class AgreedError : public Error {
 public:
  explicit AgreedError(const Error& error) : Error(error) {}
};

/// Holds this rank's first expected failure until the ranks can agree on it.
class PendingError {
 public:
  /// Runs `step`, which must not communicate, unless an earlier one has failed.
  template <class Step>
  void attempt(Step&& step) {
    if (error_) return;
    try {
      step();
    } catch (const Error& error) {
      error_ = error;
    } catch (const std::bad_alloc&) {
      error_ = RunError("out of memory");
    }
  }

  bool failed() const { return error_.has_value(); }

  /// Collective: if any rank has failed, all throw the lowest such rank's error.
  void agree(Communicator& ranks) const;

 private:
  std::optional<Error> error_;
};

/// Collective: runs `step`, which must not communicate, and fails on all ranks if it fails on any.
template <class Step>
void agreed(Communicator& ranks, Step&& step) {
  PendingError pending;
  pending.attempt(step);
  pending.agree(ranks);
}

/// Collective: as agreed(), for a step that only the first rank takes.
template <class Step>
void agreed_on_root(Communicator& ranks, Step&& step) {
  agreed(ranks, [&] {
    if (ranks.is_root()) step();
  });
}

}  // namespace tercet
