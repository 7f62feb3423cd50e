#pragma once

#include <cstdint>

#include "core/deadline.hpp"
#include "lp/devices.hpp"
#include "lp/model.hpp"
#include "lp/saves.hpp"
#include "lp/solution.hpp"
#include "parallel/communicator.hpp"

namespace tercet::lp {

enum class Method : std::uint8_t { automatic, dual, primal };

/// What more ranks and threads are used for.
enum class Parallel : std::uint8_t {
  automatic,
  columns,  ///< They split the pricing columns of one method.
  race,     ///< Each runs another method, and the first to finish by counted work wins.
};

struct SimplexOptions {
  /// On this rank: the time is up, or a save has failed.
  [[nodiscard]] bool must_stop() const { return deadline.passed() || saves.have_failed(); }
  /// Collective; see Devices::for_work().
  [[nodiscard]] DeviceList devices_for(bool would_gain) const {
    return devices != nullptr ? devices->for_work(would_gain) : DeviceList{};
  }
  /// Collective. Whether the threads of all ranks take longer than a device takes to start.
  [[nodiscard]] bool repays_a_device(double thread_seconds, Communicator& ranks) const {
    return devices != nullptr && thread_seconds > ranks.allreduce_value(threads, Reduction::sum);
  }

  double primal_tolerance = 1e-7;
  double dual_tolerance = 1e-7;
  Method method = Method::automatic;
  Parallel parallel = Parallel::automatic;
  int threads = 1;  ///< Of this rank.
  bool expects_no_optimum = false;
  Deadline deadline = {};
  SaveStage saves = {};
  Devices* devices = nullptr;
};

/// Collective: every rank gives the same model and basis (empty for a cold start), and gets the
/// same solution.
Solution simplex(const Model& model, const SimplexOptions& options, const Basis& start,
                 Communicator& ranks);

}  // namespace tercet::lp
