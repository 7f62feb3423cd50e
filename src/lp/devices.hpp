#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "lp/dense/swept_columns.hpp"
#include "lp/dense/tableau_part.hpp"
#include "lp/simplex/sparse_pricer.hpp"
#include "lp/simplex/state.hpp"

namespace tercet::lp {

/// A GPU, as a place where some of a rank's columns stay while they are worked on.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;

  /// Copies `count` columns, which lie `stride` apart and are padded to that with zeros.
  virtual std::unique_ptr<dense::SweptColumns> swept_columns(const float* entries,
                                                             std::size_t stride, Index count) = 0;
  virtual std::unique_ptr<dense::TableauPart> tableau_part(Index rows, Index columns) = 0;
  /// Copies the first `resident` columns of the matrix.
  virtual std::unique_ptr<SparsePricer> sparse_pricer(const SparseMatrix& matrix,
                                                      Index resident) = 0;
};

using DeviceList = std::span<const std::unique_ptr<Device>>;

/// A rank's devices. Starting one takes a good part of a second, so that waits until some stage of
/// the solve is large enough to repay it.
class Devices {
 public:
  /// Collective. May return none.
  using Claim = std::function<std::vector<std::unique_ptr<Device>>()>;

  /// If they are `demanded`, they take even the smallest work.
  Devices(Claim claim, bool demanded) : claim_(std::move(claim)), demanded_(demanded) {}

  /// Collective, and `would_gain` must be the same on all ranks.
  DeviceList for_work(bool would_gain);
  [[nodiscard]] bool are_demanded() const { return demanded_; }

 private:
  Claim claim_;
  bool demanded_;
  std::vector<std::unique_ptr<Device>> claimed_;
};

/// The fixed split of `count` columns: a range for each device, and last one for the CPU. Devices
/// take equal shares. What does not fit stays with the CPU, which works through its own memory
/// faster than the bus could carry that to a card in every iteration.
std::vector<Positions> split_over(DeviceList devices, Index count, std::uint64_t column_bytes);

}  // namespace tercet::lp
