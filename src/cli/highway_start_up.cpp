#include <cstdint>

namespace hwy::platform {

/// Highway 1.0's shared library calls this as it loads, for its benchmark module, which we do not
/// use. The library's own version times the clock for 4 ms: half of a small job's whole run.
__attribute__((visibility("default"))) std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
