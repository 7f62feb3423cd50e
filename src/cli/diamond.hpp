#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace tercet::cli {

/// Under the name `diamond` the program stands in for it. Pipelines run it as one of their steps,
/// perhaps under a launcher of their own, so it then never starts MPI.
std::vector<std::string> arguments_meant(std::string_view program, std::vector<std::string> given);

/// Pipelines read a least version of DIAMOND from the third word.
std::string version_line(std::span<const std::string> arguments);

/// DIAMOND's flags that change nothing here or are refused, and its names for databases.
class DiamondFlags {
 public:
  void declare_for_makedb(Options& options);
  void declare_for_search(Options& options);
  void validate(const Options& options) const;

  bool stands_in() const { return stands_in_; }
  std::string database_to_write(const std::string& name) const;
  std::string database_to_read(const std::string& name) const;

 private:
  void declare_common(Options& options);

  bool stands_in_ = false;
  bool keeps_names_ = false;
  std::vector<std::string> unused_;
};

}  // namespace tercet::cli
