// A part of a dense tableau that stays on a card.

#include "cuda/lp/courier.hpp"
#include "cuda/lp/parts.hpp"
#include "cuda/lp/tableau_kernels.hpp"

namespace tercet::lp::device {
namespace {

static_assert(panel_width == gpu::warp_size, "pivot_on_panel gives each pivot a lane");

class CardTableau final : public dense::TableauPart {
 public:
  CardTableau(const gpu::Card& card, Index rows, Index columns)
      : padded_(dense::padded_rows(rows)),
        entries_(card, padded_ * columns),
        by_row_(card, padded_),
        by_position_(card, columns),
        results_(card, std::max<std::size_t>(padded_, columns)),
        band_sums_(card, padded_ * most_bands),
        panel_(card, padded_ * panel_width),
        pivots_(card, panel_width),
        tableau_{entries_.data(), static_cast<Index>(padded_ / Pair::size), columns},
        by_rows_(thread_to_a_pack(tableau_.packs, columns)),
        by_columns_(warp_to_a_column(columns)),
        courier_(card, "tableau"),
        stream_(courier_.stream()) {}

  void load(const double* source) override {
    const gpu::StreamTimer timer(stream_, "GPU upload");
    courier_.send_large(std::span(source, entries_.size()), entries_.data());
  }

  void read_column(Index position, double* column) override {
    courier_.receive(entries_.data() + position * padded_, std::span(column, padded_));
  }

  void read_row(Index i, double* by_position) override {
    copy_out({i, -1});
    courier_.receive(by_position_.data(), std::span(by_position, by_position_.size()));
  }

  void multiply(const double* by_position, double* by_row) override {
    courier_.send(std::span(by_position, by_position_.size()), by_position_.data());
    stream_.launch(multiply_rows, by_rows_, tableau_, by_position_.data(), band_sums_.data());
    receive_by_row(by_row);
  }

  void multiply_transposed(const double* by_row, double* by_position) override {
    courier_.send(std::span(by_row, padded_), by_row_.data());
    stream_.launch(multiply_columns, by_columns_, tableau_, row_packs(), results_.data());
    receive_by_position(by_position);
  }

  void squares(Edges edges, double* sums) override {
    if (edges == Edges::primal) {
      stream_.launch(multiply_columns, by_columns_, tableau_, nullptr, results_.data());
      return receive_by_position(sums);
    }
    stream_.launch(multiply_rows, by_rows_, tableau_, nullptr, band_sums_.data());
    receive_by_row(sums);
  }

  void pivot(Pivot pivot, const double* edge, Edges edges, double* products) override {
    const gpu::StreamTimer timer(stream_, "GPU pivot");
    const bool edge_is_here = pivot.position >= 0 && pivot.position < tableau_.count;
    if (!edge_is_here) courier_.send(std::span(edge, padded_), by_row_.data());
    copy_out(pivot);
    const Elimination step{pivot, 1 / edge[pivot.row], by_position_.data(), row_packs()};
    if (edges == Edges::primal) {
      stream_.launch(pivot_by_columns, by_columns_, tableau_, step, results_.data());
      return receive_by_position(products);
    }
    stream_.launch(pivot_by_rows, by_rows_, tableau_, step, band_sums_.data());
    receive_by_row(products);
  }

  void pivot_panel(std::span<const Pivot> pivots, const double* panel) override {
    const gpu::StreamTimer timer(stream_, "GPU rebuild");
    courier_.send(pivots, pivots_.data());
    courier_.send(std::span(panel, padded_ * pivots.size()), panel_.data());
    const auto warp_to_each =
        gpu::LaunchShape::covering(by_position_.size() * gpu::warp_size, panel_block_threads);
    stream_.launch(pivot_on_panel, warp_to_each, tableau_, pivots_.data(),
                   Doubles{panel_.data(), tableau_.packs, static_cast<Index>(pivots.size())});
  }

  void wait() override { courier_.wait(); }

 private:
  [[nodiscard]] Pair* row_packs() const { return reinterpret_cast<Pair*>(by_row_.data()); }

  void copy_out(Pivot pivot) {
    const auto shape = gpu::LaunchShape::covering(std::max(tableau_.count, tableau_.packs));
    stream_.launch(copy_cross, shape, tableau_, pivot, by_position_.data(), row_packs());
  }

  void receive_by_row(double* target) {
    sum_bands(stream_, by_rows_, band_sums_.data(), padded_, results_.data());
    courier_.receive(results_.data(), std::span(target, padded_));
  }

  void receive_by_position(double* target) {
    courier_.receive(results_.data(), std::span(target, by_position_.size()));
  }

  std::size_t padded_;
  gpu::DeviceArray<double> entries_;
  gpu::DeviceArray<double> by_row_;
  gpu::DeviceArray<double> by_position_;
  gpu::DeviceArray<double> results_;
  gpu::DeviceArray<double> band_sums_;
  gpu::DeviceArray<double> panel_;
  gpu::DeviceArray<Pivot> pivots_;
  Doubles tableau_;
  gpu::LaunchShape by_rows_;
  gpu::LaunchShape by_columns_;
  Courier courier_;
  gpu::Stream& stream_;
};

}  // namespace

std::unique_ptr<dense::TableauPart> make_tableau_part(const gpu::Card& card, Index rows,
                                                      Index columns) {
  return std::make_unique<CardTableau>(card, rows, columns);
}

}  // namespace tercet::lp::device
