#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "parallel/communicator.hpp"

namespace tercet {

/// One thing that a result depends on. Messages quote `name`, such as "--evalue" or "the query".
struct Fact {
  std::string name;
  std::string value;
  bool operator==(const Fact&) const = default;
};

/// What a run's result depends on: its input and options, but not its ranks or threads.
class Identity {
 public:
  /// Raise `state_format` whenever the layout of what the engine saves changes.
  Identity(const std::string& command, int state_format) {
    add("the command", command);
    add("the format of the saved state", state_format);
  }

  template <class Value>
  void add(const std::string& name, const Value& value) {
    facts_.push_back({name, fmt::format("{}", value)});
  }

  /// The file's content counts, not its name. It is read only by a run that keeps checkpoints.
  void add_file(const std::string& name, const std::string& path) {
    files_.push_back({name, path});
  }

  /// Collective: the ranks share the hashing of the files. Refuses pipes.
  std::vector<Fact> facts(Communicator& ranks) const;

 private:
  std::vector<Fact> facts_;
  std::vector<Fact> files_;  // with paths for values
};

/// The first difference in words, or nothing.
std::string first_difference(const std::vector<Fact>& saved, const std::vector<Fact>& current);

}  // namespace tercet
