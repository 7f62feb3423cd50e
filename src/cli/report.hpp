#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>

#include "parallel/communicator.hpp"

namespace tercet::cli {

/// What a command says of its run in --report; the first rank's entries are written.
struct Report {
  using Value = std::variant<bool, std::int64_t, double, std::string>;
  using Section = std::map<std::string, Value>;

  Section settings;
  Section problem;  // its size
  Section result;   // the outcome, and counted work
};

/// Collective. The report as JSON, with every rank's stages and traffic, on the first rank.
std::string report_text(const Report& report, const std::string& command, double seconds,
                        Communicator& ranks);

/// Collective. Every rank's stage spans in the Trace Event format. The first rank passes them to
/// `write`, which must not throw, a rank at a time, so that it never holds them all.
void write_trace(const std::function<void(std::string_view)>& write, Communicator& ranks);

}  // namespace tercet::cli
