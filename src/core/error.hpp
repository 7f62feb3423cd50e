#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tercet {

enum class ExitCode { done = 0, failed = 1, bad_input = 2, stopped = 3 };

/// A failure that we expect and can explain; the message is written for the user.
class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

template <ExitCode Code>
class ErrorWithCode : public Error {
 public:
  template <class... Values>
  explicit ErrorWithCode(fmt::format_string<Values...> message, Values&&... values)
      : Error(Code, fmt::format(message, std::forward<Values>(values)...)) {}
};

/// Bad usage or input. Name the file, the line or record, and the cause.
using InputError = ErrorWithCode<ExitCode::bad_input>;
/// A full disk, too little memory, a device or numerical failure.
using RunError = ErrorWithCode<ExitCode::failed>;
/// A limit or a signal ended the run.
using Stopped = ErrorWithCode<ExitCode::stopped>;

}  // namespace tercet
