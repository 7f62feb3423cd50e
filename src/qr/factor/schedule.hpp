#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tercet::qr {

/// Which ready task runs next. All but the first are Shimotori and Suzuki's orders.
enum class Schedule {
  critical_path,  ///< The one with the longest chain of work still behind it.
  fifo,           ///< The one that a serial factorisation would reach first.
  panel_first,    ///< A panel if there is one, else as `fifo`.
  deep,           ///< The one in the leftmost column block.
  switching,      ///< `deep` for the first panels, then `panel_first`.
};

inline constexpr std::array<std::pair<std::string_view, Schedule>, 5> named_schedules{{
    {"critical-path", Schedule::critical_path},
    {"fifo", Schedule::fifo},
    {"panel-first", Schedule::panel_first},
    {"deep", Schedule::deep},
    {"switch", Schedule::switching},
}};

}  // namespace tercet::qr
