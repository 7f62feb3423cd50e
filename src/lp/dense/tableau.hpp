#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "lp/dense/host_tableau.hpp"
#include "lp/devices.hpp"

namespace tercet::lp::dense {

/// A condensed tableau whose columns, or positions, are split over ranks, and a rank's over its
/// devices and threads. Vectors by row are whole, and the same on every rank; vectors by position
/// are used only at `own()`.
class Tableau {
 public:
  Tableau(Index rows, Index positions, Communicator& ranks, int threads, DeviceList devices);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Positions own() const { return own_; }
  [[nodiscard]] Index positions_on_devices() const {
    return parts_.back().range.first - own_.first;
  }
  [[nodiscard]] Tableau of_same_shape(DeviceList devices) const {
    return {rows_, positions_, ranks_, threads_, devices};
  }

  /// Has write(position, column) set each of this rank's columns, on any thread. This tableau, and
  /// `other` below, must use no device.
  void fill(const std::function<void(Index, double*)>& write);
  void assign(const Tableau& other);

  /// Collective. Valid until the next call.
  std::span<const double> fetch_column(Index position);
  void read_row(Index i, std::span<double> by_position);
  /// Collective: T x.
  std::vector<double> times(std::span<const double> x);
  void transposed_times(std::vector<double> y, std::span<double> result);
  /// Collective: the sum of squares of each row.
  std::vector<double> row_squares();
  void column_squares(std::span<double> by_position);

  /// Collective. Pivots on the column last fetched; see TableauPart::pivot() for the products.
  void pivot(Pivot pivot, Edges edges, std::vector<double>& products);

  /// Collective. Pivots once in each of the ascending `positions`, on the largest entry in the
  /// `free_rows` not yet used, unless all of those are negligible or the deadline has passed.
  std::vector<Pivot> pivot_all(std::span<const Index> positions, std::vector<Index> free_rows,
                               const Deadline& deadline);

 private:
  struct Part {
    std::unique_ptr<TableauPart> columns;
    Positions range;
    std::vector<double> sum;  ///< By row.
  };

  [[nodiscard]] Positions share_of(int rank) const;
  [[nodiscard]] int owner(Index position) const;
  void wait();
  /// Collective: of the parts' sums.
  std::vector<double> total();
  void read_columns(std::span<const Index> positions, ColumnArray<double>& target);
  std::vector<Pivot> pivot_within(std::span<const Index> positions, std::vector<Index> free_rows);
  void apply_panel(std::span<const Pivot> pivots, int root);

  Index rows_;
  Index positions_;
  Communicator& ranks_;
  int threads_;
  Positions own_;
  /// The CPU's comes last, so that the devices are at work while it is.
  std::vector<Part> parts_;
  HostTableau* host_;
  ColumnArray<double> fetched_;
  ColumnArray<double> panel_;
};

}  // namespace tercet::lp::dense
