#include "lp/device_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "lp/dense/host_columns.hpp"
#include "lp/dense/host_tableau.hpp"
#include "lp/generate.hpp"

namespace tercet::lp {
namespace {

/// `count` runs of `length` numbers between -1 and 1, each padded with zeros to `stride`.
template <class T = double>
std::vector<T> random_runs(Random& random, std::size_t length, std::size_t stride,
                           std::size_t count = 1) {
  std::vector<T> numbers(stride * count);
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (k % stride < length) numbers[k] = static_cast<T>(random.uniform(-1, 1));
  }
  return numbers;
}

class TableauExercise {
 public:
  TableauExercise(dense::TableauPart& part, Index rows, Index columns)
      : part_(part), rows_(rows), columns_(columns), padded_(dense::padded_rows(rows)) {}

  std::vector<double> run() && {
    const std::vector<double> entries = by_row(columns_);
    part_.load(entries.data());
    const std::vector<double> x = random_runs(random_, columns_, columns_);
    const std::vector<double> y = by_row();
    record(padded_, [&](double* result) { part_.multiply(x.data(), result); });
    record(columns_, [&](double* result) { part_.multiply_transposed(y.data(), result); });
    for (const Edges edges : {Edges::dual, Edges::primal}) {
      const std::size_t size = edges == Edges::dual ? padded_ : columns_;
      record(size, [&](double* result) { part_.squares(edges, result); });
      for (const Index position : {static_cast<Index>(random_.below(columns_)), -1, columns_}) {
        pivot_once(position, edges, size);
      }
    }
    for (const Index depth : {dense::panel_width, 3}) pivot_panel(std::min(depth, rows_));
    record(columns_, [&](double* result) { part_.read_row(rows_ - 1, result); });
    for (Index k = 0; k < columns_; ++k) {
      record(padded_, [&](double* result) { part_.read_column(k, result); });
    }
    return std::move(results_);
  }

 private:
  std::vector<double> by_row(Index count = 1) {
    return random_runs(random_, rows_, padded_, count);
  }

  template <class Call>
  void record(std::size_t size, Call call) {
    results_.resize(results_.size() + size);
    call(results_.data() + results_.size() - size);
    part_.wait();
  }

  void pivot_once(Index position, Edges edges, std::size_t size) {
    std::vector<double> edge = by_row();
    if (position >= 0 && position < columns_) part_.read_column(position, edge.data());
    part_.wait();
    const auto largest = std::ranges::max_element(edge, {}, [](double x) { return std::abs(x); });
    const dense::Pivot pivot{static_cast<Index>(largest - edge.begin()), position};
    record(size, [&](double* result) { part_.pivot(pivot, edge.data(), edges, result); });
  }

  void pivot_panel(Index depth) {
    const std::vector<double> panel = by_row(depth);
    std::vector<dense::Pivot> pivots(depth);
    for (Index t = 0; t < depth; ++t) pivots[t] = {rows_ - 1 - t * (rows_ / depth), 3 * t - 3};
    part_.pivot_panel(pivots, panel.data());
    part_.wait();
  }

  dense::TableauPart& part_;
  Index rows_;
  Index columns_;
  std::size_t padded_;
  Random random_{1};
  std::vector<double> results_;
};

}  // namespace

std::vector<double> exercise(dense::TableauPart& part, Index rows, Index columns) {
  return TableauExercise(part, rows, columns).run();
}

std::vector<float> exercise_entries(std::size_t stride, Index count) {
  Random random(2);
  return random_runs<float>(random, stride, stride, count);
}

std::vector<double> exercise(dense::SweptColumns& columns, std::size_t stride, Index count) {
  Random random(3);
  std::vector<double> results;
  for (const double share : {1.0, 0.0, 0.6}) {
    std::vector<dense::Probe> probes;
    for (Index k = 0; k < count; ++k) {
      if (random.chance(share)) probes.push_back({k, random.uniform(-1, 1), 0.1, 0, 0.7});
    }
    const std::vector<float> y = random_runs<float>(random, stride, stride);
    results.resize(results.size() + probes.size() + stride, 1);
    columns.start(probes, y);
    columns.finish(std::span(results).last(probes.size() + stride).first(probes.size()),
                   std::span(results).last(stride));
  }
  return results;
}

double largest_error(std::span<const double> found, std::span<const double> expected) {
  double largest = found.size() == expected.size() ? 0 : infinity;
  for (std::size_t k = 0; k < found.size() && largest < infinity; ++k) {
    const double error = std::abs(found[k] - expected[k]) / (1 + std::abs(expected[k]));
    largest = std::isnan(error) ? infinity : std::max(largest, error);
  }
  return largest;
}

double pricing_error(SparsePricer& pricer, const SparseMatrix& matrix, Index resident) {
  Random random(4);
  const auto any_column = [&] { return static_cast<Index>(random.below(resident + 1)) - 1; };
  const auto error_of = [&](std::span<const double> found, std::span<const Index> list,
                            SparseView by) {
    std::vector<double> dense(matrix.rows);
    by.add_to(dense, 1);
    std::vector<double> expected(list.size());
    std::ranges::transform(list, expected.begin(), [&](Index j) {
      return j == SparsePricer::no_column ? 0 : matrix.column(j).dot(dense);
    });
    return largest_error(found, expected);
  };
  double error = 0;
  for (const Index size : {resident / 2 + 1, resident}) {
    std::vector<Index> list(size);
    std::ranges::generate(list, any_column);
    pricer.select(list);
    const SparseView row = matrix.column(0);
    const SparseView edge = matrix.column(matrix.columns() - 1);
    pricer.start(edge, nullptr);
    error = std::max(error, error_of(pricer.finish().with_row, list, edge));
    pricer.replace(size - 1, list.back() = 0);
    pricer.start(row, &edge);
    const auto [with_row, with_edge] = pricer.finish();
    error = std::max({error, error_of(with_row, list, row), error_of(with_edge, list, edge)});
  }
  return error;
}

bool agrees_with_cpu(Device& device) {
  constexpr Index rows = 80;
  constexpr Index columns = 45;
  dense::HostTableau tableau(rows, columns, 1);
  const std::vector<float> entries = exercise_entries(rows, columns);
  dense::HostColumns swept(entries.data(), rows, 1);
  const SparseMatrix sparse =
      generate({.rows = rows, .columns = columns, .entries_per_column = 40}).model.matrix;
  return largest_error(exercise(*device.tableau_part(rows, columns), rows, columns),
                       exercise(tableau, rows, columns)) < 1e-10 &&
         largest_error(
             exercise(*device.swept_columns(entries.data(), rows, columns), rows, columns),
             exercise(swept, rows, columns)) < 1e-4 &&
         pricing_error(*device.sparse_pricer(sparse, columns), sparse, columns) < 1e-10;
}

}  // namespace tercet::lp
