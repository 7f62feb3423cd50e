#pragma once

#include <span>
#include <string>

#include "parallel/communicator.hpp"

namespace tercet::cli {

/// Collective. Runs the command that `arguments` name, with the flags that all commands share.
void invoke(std::span<const std::string> arguments, Communicator& ranks);

}  // namespace tercet::cli
