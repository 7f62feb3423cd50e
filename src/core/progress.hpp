#pragma once

#include <string>
#include <string_view>

#include "core/stopwatch.hpp"

namespace tercet {

/// Progress on standard error: a bar on a terminal, a plain line now and then in a job's log.
/// Short runs print nothing. For the main thread only.
class Progress {
 public:
  enum class Style { silent, lines, bar };
  /// Silent until set; the command line sets it on the first rank.
  static void set_style(Style style);

  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Whether update() would print now, for callers whose `detail` costs something to make.
  bool due() const;
  /// `fraction` is negative where the total is unknown.
  void update(double fraction, std::string_view detail = {});

 private:
  std::string activity_;
  Stopwatch watch_;
  double last_shown_ = 0;
};

}  // namespace tercet
