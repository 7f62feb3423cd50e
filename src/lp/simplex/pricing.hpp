#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lp/devices.hpp"
#include "lp/simplex/pricing_columns.hpp"

namespace tercet::lp {

struct PricingDevices {
  DeviceList list = {};
  bool take_small_work = false;
};

/// Every product with this rank's nonbasic columns N. Each device holds the same leading columns of
/// the matrix, all if they fit, and prices them at an equal share of the positions. Meanwhile the
/// CPU prices the columns that did not fit.
class Pricing {
 public:
  Pricing(const SparseMatrix& matrix, int threads, const PricingDevices& devices);

  /// The state must outlast the calls that follow.
  void load(const State& state, Positions owned);
  /// Follows the exchange that the state is about to make.
  void exchange(Index row, Index position);

  /// row = N' factors
  void multiply(SparseView factors, PivotRow& row);
  /// Also products = N' edge, at least where `row` is not zero.
  void multiply(SparseView factors, PivotRow& row, SparseView edge, std::span<double> products);

  [[nodiscard]] std::int64_t work() const { return columns_.work() + device_work_; }
  /// Of the matrix's entries; zero until a device has priced.
  [[nodiscard]] double device_share() const;

 private:
  struct Part {
    std::unique_ptr<SparsePricer> pricer;
    Positions positions = {};
  };

  [[nodiscard]] Index listed_as(Index variable) const;
  void multiply_with_devices(SparseView factors, PivotRow& row, const SparseView* edge,
                             std::span<double> products);

  const SparseMatrix& matrix_;
  PricingColumns columns_;
  std::vector<Part> parts_;
  Index resident_;  ///< The columns that the devices hold.
  bool takes_small_work_;
  const State* state_ = nullptr;
  bool uses_devices_ = false;  ///< For the columns last loaded.
  std::int64_t work_of_a_pass_ = 0;
  std::int64_t device_work_ = 0;
};

}  // namespace tercet::lp
