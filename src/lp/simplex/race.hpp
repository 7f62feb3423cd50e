#pragma once

#include <span>

#include "lp/simplex/attempt.hpp"

namespace tercet::lp {

/// Collective. Runs the approaches side by side, one to a thread, on as many ranks as they need.
/// The winner is the one that concludes with the least counted work. An approach stops only once
/// its own count has passed a finisher's, so timing cannot change the result.
Attempt race(const Task& task, std::span<const Approach> approaches, Communicator& ranks);

}  // namespace tercet::lp
