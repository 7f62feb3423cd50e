#pragma once

#include "lp/dense/tableau.hpp"

namespace tercet::lp::dense {

/// Serves the simplex from an explicit tableau. Values and reduced costs get one step of iterative
/// refinement against the matrix, so the tableau is rebuilt only when that step grows large.
class TableauBackend final : public Backend {
 public:
  /// `start` is the tableau of the basis of logicals, -A; it must outlive the back end. It
  /// stays with the CPU, and the tableau that is pivoted goes to the devices.
  TableauBackend(Tableau& start, DeviceList devices, Communicator& ranks, Deadline deadline);

  /// A rebuild also reorders the state's rows and positions, and so counts as a repair.
  bool factorise(State& state) override;
  void begin(State& state, Edges edges) override;
  [[nodiscard]] Positions owned() const override { return tableau_.own(); }
  void compute_values(State& state) override;
  void compute_reduced_costs(State& state) override;
  double weigh_row(Index i) override;
  const PivotRow& row(Index i) override;
  SparseView column(const State& state, Index position) override;
  [[nodiscard]] double column_weight() const override { return column_weight_; }
  std::span<const double> exchange(const State& state, Index i, Index position,
                                   double pivot) override;
  SparseView combine_columns(const State& state, SparseView factors) override;
  const PivotRow& combine_rows(SparseView factors) override;
  [[nodiscard]] bool worn() const override { return worn_; }
  bool tighten() override { return worn_ = pivots_ > 0; }
  [[nodiscard]] std::int64_t work() const override { return work_; }

  /// The row duals B^-T c_B, for costs given by variable.
  std::vector<double> duals(const State& state, std::span<const double> costs);
  /// The state's, unless the deadline has cut a rebuild short and so left it with a poorer one.
  [[nodiscard]] Basis basis_reached(const State& state) const;
  [[nodiscard]] Index positions_on_devices() const { return tableau_.positions_on_devices(); }
  [[nodiscard]] std::int64_t rebuilds() const { return rebuilds_; }

 private:
  void rebuild(State& state);
  std::vector<double> reduce_once(const State& state, std::span<const double> costs);
  std::vector<double> reduce(const State& state, std::span<const double> costs);
  const PivotRow& without_fixed_entries();

  Tableau& start_;
  Tableau tableau_;
  Communicator& ranks_;
  Deadline deadline_;
  Edges edges_ = Edges::dual;
  std::vector<Index> all_rows_;
  std::vector<std::uint8_t> is_fixed_;  ///< By position.
  PivotRow row_;
  std::vector<double> products_;
  std::vector<double> combined_;
  double column_weight_ = 1;
  Basis basis_before_rebuild_;
  bool was_cut_short_ = false;
  bool worn_ = true;
  std::int64_t pivots_ = 0;  ///< Since the last rebuild.
  std::int64_t rebuilds_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace tercet::lp::dense
