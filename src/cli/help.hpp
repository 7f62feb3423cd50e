#pragma once

#include <string>

#include "cli/command.hpp"

namespace tercet::cli {

std::string program_help();
std::string command_help(const CommandEntry& entry, const Options& options);

}  // namespace tercet::cli
