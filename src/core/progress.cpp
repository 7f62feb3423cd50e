#include "core/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace tercet {
namespace {

Progress::Style progress_style = Progress::Style::silent;
constexpr const char* erase_line = "\r\033[K";

std::string bar_of(double fraction) {
  constexpr int width = 24;
  return fmt::format("[{:<{}}] ", std::string(static_cast<int>(fraction * width), '#'), width);
}

}  // namespace

void Progress::set_style(Style style) { progress_style = style; }

Progress::Progress(std::string activity) : activity_(std::move(activity)) {}

Progress::~Progress() {
  if (progress_style == Style::bar && last_shown_ > 0) std::fputs(erase_line, stderr);
}

bool Progress::due() const {
  if (progress_style == Style::silent) return false;
  // Lines grow rarer, so that a day's run leaves a log that one can read.
  const double pause = progress_style == Style::bar ? 0.2 : std::clamp(last_shown_ / 5, 5.0, 300.0);
  return watch_.seconds() >= last_shown_ + pause;
}

void Progress::update(double fraction, std::string_view detail) {
  if (!due()) return;
  last_shown_ = watch_.seconds();
  const bool on_terminal = progress_style == Style::bar;
  std::string line = activity_ + ": ";
  if (fraction >= 0) {
    fraction = std::min(fraction, 1.0);
    line += fmt::format("{}{:.0f}%, ", on_terminal ? bar_of(fraction) : "", 100 * fraction);
  }
  line += fmt::format("{}{}{:.0f} s", detail, detail.empty() ? "" : ", ", last_shown_);
  std::fputs((on_terminal ? erase_line + line : line + '\n').c_str(), stderr);
}

}  // namespace tercet
