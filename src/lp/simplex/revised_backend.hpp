#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/factor/factor.hpp"
#include "lp/simplex/backend.hpp"
#include "lp/simplex/pricing.hpp"

namespace tercet::lp {

/// The revised simplex: rows and columns of the tableau are worked out from the basis's LU factors,
/// which every rank holds, and from the pricing columns, which the ranks share out.
class RevisedBackend final : public Backend {
 public:
  /// `matrix` is [A -I].
  RevisedBackend(const SparseMatrix& matrix, int threads, int rank, int ranks,
                 const PricingDevices& devices = {});

  bool factorise(State& state) override;
  void begin(State& state, Edges edges) override;
  [[nodiscard]] Positions owned() const override { return owned_; }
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
  [[nodiscard]] bool worn() const override { return factor_.worn(); }
  bool tighten() override { return factor_.raise_threshold(); }
  [[nodiscard]] std::int64_t work() const override {
    return work_ + factor_.work() + columns_.work();
  }

  /// B^-T costs, with `costs` by basic row. Lasts until the next call on this object.
  std::span<const double> duals(std::span<const double> costs);
  /// The duals of the state's working costs.
  std::span<const double> duals(const State& state);

  [[nodiscard]] double device_share() const { return columns_.device_share(); }
  [[nodiscard]] Factor::Workspace workspace() const { return factor_.workspace(); }

 private:
  void repair(State& state, std::span<const Factor::Dependency> dependencies) const;
  void pack(std::span<const double> dense);
  void project_column(const State& state, Index position);

  const SparseMatrix& matrix_;
  int rank_;
  int ranks_;
  Factor factor_;
  Pricing columns_;
  Positions owned_;
  Edges edges_ = Edges::dual;
  /// Primal weights measure an edge in these variables only (Forrest and Goldfarb's projected
  /// steepest edge), which makes them exact from any starting basis at no cost.
  std::vector<char> reference_;
  std::vector<double> row_reference_;  ///< The same for each row's variable.

  PackedVector inverse_row_;
  PackedVector column_;
  PackedVector projected_;  ///< The column's part in the reference, then B^-T of it.
  PackedVector scratch_;
  std::vector<double> dense_;
  PivotRow row_;
  std::vector<double> products_;
  double column_weight_ = 1;
  std::int64_t work_ = 0;
};

}  // namespace tercet::lp
