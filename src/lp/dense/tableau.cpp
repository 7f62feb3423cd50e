#include "lp/dense/tableau.hpp"

#include <cmath>
#include <utility>

namespace tercet::lp::dense {
namespace {

/// Entries start near one. A smaller pivot would cost more accuracy than refinement restores.
constexpr double smallest_rebuild_pivot = 1e-9;

/// One Gauss-Jordan step on the first `count` columns of `panel`.
void eliminate_in_panel(ColumnArray<double>& panel, std::size_t count, std::size_t chosen,
                        Index i) {
  const auto add = kernels().doubles.add;
  double* const eta = panel[chosen];
  const double inverse = 1 / eta[i];
  std::transform(eta, eta + panel.stride(), eta, [=](double entry) { return -entry * inverse; });
  eta[i] = inverse;
  for (std::size_t k = 0; k < count; ++k) {
    if (k != chosen) add(std::exchange(panel[k][i], 0), eta, panel[k], panel.stride());
  }
}

}  // namespace

Tableau::Tableau(Index rows, Index positions, Communicator& ranks, int threads, DeviceList devices)
    : rows_(rows),
      positions_(positions),
      ranks_(ranks),
      threads_(threads),
      own_(share_of(ranks.rank())),
      fetched_(padded_rows(rows), 1),
      panel_(padded_rows(rows), panel_width) {
  const auto add_part = [&](std::unique_ptr<TableauPart> columns, Positions range) {
    parts_.push_back({std::move(columns),
                      {own_.first + range.first, own_.first + range.last},
                      std::vector<double>(padded_rows(rows))});
  };
  const std::vector<Positions> ranges =
      split_over(devices, own_.size(), padded_rows(rows) * sizeof(double));
  for (std::size_t k = 0; k < devices.size(); ++k) {
    if (ranges[k].size() > 0 && rows > 0) {
      add_part(devices[k]->tableau_part(rows, ranges[k].size()), ranges[k]);
    }
  }
  const Positions rest = parts_.empty() ? Positions{0, own_.size()} : ranges.back();
  auto host = std::make_unique<HostTableau>(rows, rest.size(), threads);
  host_ = host.get();
  add_part(std::move(host), rest);
  fetched_.cleared(0);
}

Positions Tableau::share_of(int rank) const {
  return Positions{0, positions_}.share(rank, ranks_.size());
}

int Tableau::owner(Index position) const {
  auto rank = static_cast<int>(std::int64_t{position} * ranks_.size() / positions_);
  while (position >= share_of(rank).last) ++rank;  // shares are rounded down
  return rank;
}

void Tableau::wait() {
  for (Part& part : parts_) part.columns->wait();
}

std::vector<double> Tableau::total() {
  wait();
  std::vector<double> sum(rows_);
  for (const Part& part : parts_) std::ranges::transform(sum, part.sum, sum.begin(), std::plus{});
  sum_alike(sum, ranks_);
  return sum;
}

void Tableau::fill(const std::function<void(Index, double*)>& write) {
  host_->fill([&](Index k, double* column) { write(own_.first + k, column); });
}

void Tableau::assign(const Tableau& other) {
  for (Part& part : parts_) part.columns->load(other.host_->column(part.range.first - own_.first));
  wait();
}

void Tableau::read_columns(std::span<const Index> positions, ColumnArray<double>& target) {
  for (std::size_t k = 0; k < positions.size(); ++k) {
    for (Part& part : parts_) {
      if (!part.range.contains(positions[k])) continue;
      part.columns->read_column(positions[k] - part.range.first, target[k]);
    }
  }
  wait();
}

std::span<const double> Tableau::fetch_column(Index position) {
  read_columns({&position, 1}, fetched_);
  const std::span fetched(fetched_[0], rows_);
  ranks_.broadcast(fetched, owner(position));
  return fetched;
}

void Tableau::read_row(Index i, std::span<double> by_position) {
  for (Part& part : parts_) part.columns->read_row(i, by_position.data() + part.range.first);
  wait();
}

std::vector<double> Tableau::times(std::span<const double> x) {
  for (Part& part : parts_) part.columns->multiply(x.data() + part.range.first, part.sum.data());
  return total();
}

void Tableau::transposed_times(std::vector<double> y, std::span<double> result) {
  y.resize(padded_rows(rows_));
  for (Part& part : parts_) {
    part.columns->multiply_transposed(y.data(), result.data() + part.range.first);
  }
  wait();
}

std::vector<double> Tableau::row_squares() {
  for (Part& part : parts_) part.columns->squares(Edges::dual, part.sum.data());
  return total();
}

void Tableau::column_squares(std::span<double> by_position) {
  for (Part& part : parts_) {
    part.columns->squares(Edges::primal, by_position.data() + part.range.first);
  }
  wait();
}

void Tableau::pivot(Pivot pivot, Edges edges, std::vector<double>& products) {
  if (edges == Edges::primal) products.resize(positions_);
  for (Part& part : parts_) {
    const Index first = part.range.first;
    part.columns->pivot({pivot.row, pivot.position - first}, fetched_[0], edges,
                        edges == Edges::primal ? products.data() + first : part.sum.data());
  }
  if (edges == Edges::primal) return wait();
  products = total();
}

/// Gauss-Jordan steps on a copy of these columns. Those that gave a pivot end up first in it.
std::vector<Pivot> Tableau::pivot_within(std::span<const Index> positions,
                                         std::vector<Index> free_rows) {
  read_columns(positions, panel_);
  std::vector<Pivot> pivots;
  for (std::size_t k = 0; k < positions.size() && !free_rows.empty(); ++k) {
    const double* const entering = panel_[k];
    const auto best =
        std::ranges::max_element(free_rows, {}, [&](Index i) { return std::abs(entering[i]); });
    if (!(std::abs(entering[*best]) >= smallest_rebuild_pivot)) continue;
    const Index i = std::exchange(*best, free_rows.back());
    free_rows.pop_back();
    if (k != pivots.size()) std::copy_n(entering, panel_.stride(), panel_[pivots.size()]);
    eliminate_in_panel(panel_, positions.size(), pivots.size(), i);
    pivots.push_back({i, positions[k]});
  }
  return pivots;
}

void Tableau::apply_panel(std::span<const Pivot> pivots, int root) {
  if (pivots.empty()) return;
  ranks_.broadcast(std::span(panel_[0], panel_.stride() * pivots.size()), root);
  std::vector<std::vector<Pivot>> by_part(parts_.size(), {pivots.begin(), pivots.end()});
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    for (Pivot& pivot : by_part[k]) pivot.position -= parts_[k].range.first;
    parts_[k].columns->pivot_panel(by_part[k], panel_[0]);
  }
  wait();
}

std::vector<Pivot> Tableau::pivot_all(std::span<const Index> positions,
                                      std::vector<Index> free_rows, const Deadline& deadline) {
  std::vector<Pivot> all;
  while (!positions.empty() && !ranks_.any(deadline.passed())) {
    const int root = owner(positions.front());
    const auto available = std::ranges::lower_bound(positions, share_of(root).last);
    const std::span<const Index> panel =
        positions.first(std::min<std::size_t>(available - positions.begin(), panel_width));
    positions = positions.subspan(panel.size());
    std::vector<Pivot> pivots;
    if (ranks_.rank() == root) pivots = pivot_within(panel, free_rows);
    ranks_.broadcast_resizing(pivots, root);
    apply_panel(pivots, root);
    for (const Pivot& pivot : pivots) std::erase(free_rows, pivot.row);
    all.insert(all.end(), pivots.begin(), pivots.end());
  }
  return all;
}

}  // namespace tercet::lp::dense
