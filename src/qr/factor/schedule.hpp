#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tercet::qr {

/// Which ready task runs next. All but the first are Shimotori and Suzuki's orders.
enum class Schedule {
  kCriticalPath,  ///< The one with the longest chain of work still behind it.
  kFifo,          ///< The one that a serial factorisation would reach first.
  kPanelFirst,    ///< A panel if there is one, else as kFifo.
  kDeep,          ///< The one in the leftmost column block.
  kSwitch,        ///< kDeep for the first panels, then kPanelFirst.
};

inline constexpr std::array<std::pair<std::string_view, Schedule>, 5> kSchedules{{
    {"critical-path", Schedule::kCriticalPath},
    {"fifo", Schedule::kFifo},
    {"panel-first", Schedule::kPanelFirst},
    {"deep", Schedule::kDeep},
    {"switch", Schedule::kSwitch},
}};

}  // namespace tercet::qr
