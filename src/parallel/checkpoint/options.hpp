#pragma once

#include <optional>
#include <string>

namespace tercet {

struct CheckpointOptions {
  std::string folder;                   // empty for no checkpoints
  std::optional<double> interval = {};  // seconds between saves; by default it follows their cost
};

}  // namespace tercet
