#pragma once

#include <string>

#include "core/error.hpp"

namespace tercet::test {

/// The message of the error with this exit code that `step` throws; otherwise what happened
/// instead.
template <class Step>
std::string error_of(Step step, ExitCode code = ExitCode::bad_input) {
  try {
    step();
  } catch (const Error& error) {
    return error.code() == code ? error.what() : "an error with another exit code";
  }
  return "no error";
}

}  // namespace tercet::test
