#pragma once

#include <string>
#include <vector>

namespace tercet::test {

struct Outcome {
  int code;
  std::string out;
  std::string err;
};

/// Runs a program, without a shell, to its end; `input` is the path of its standard input.
Outcome run_program(const std::vector<std::string>& words, const std::string& input = "/dev/null");

/// The words that start the built program: alone, or under the launcher on `ranks` ranks.
std::vector<std::string> tercet_command(int ranks = 0);

/// Runs the built program. Not from suites named *OnRanks: launchers do not nest.
Outcome run_tercet(const std::vector<std::string>& arguments, int ranks = 0,
                   const std::string& input = "/dev/null");

}  // namespace tercet::test
