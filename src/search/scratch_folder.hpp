#pragma once

#include <cstdlib>
#include <filesystem>

#include "search/options.hpp"

namespace tercet::search {

/// Where temporary files go: the folder asked for, or else the output's, which has room and which
/// other nodes are likely to see. Without an output file, one rank's files go to the system's.
inline std::filesystem::path scratch_folder(const SearchOptions& options, bool is_shared) {
  if (!options.scratch_folder.empty()) return options.scratch_folder;
  if (options.output != "-" && !options.output.starts_with("/dev/"))
    return std::filesystem::path(options.output).parent_path();
  if (is_shared) return {};
  const char* system_folder = std::getenv("TMPDIR");
  return system_folder != nullptr ? system_folder : "/tmp";
}

}  // namespace tercet::search
