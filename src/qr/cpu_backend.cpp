#include "qr/backend.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/matrix/for_columns.hpp"
#include "qr/matrix/grid.hpp"

namespace tercet::qr {
namespace {

using kernels::Shape;

class HostMemory final : public Resident {
 public:
  explicit HostMemory(View view) : view_(view) {}
  View view() const override { return view_; }
  void copy_back() override {}

 private:
  View view_;
};

/// Calls body(rows, shape) on slices of a few milliseconds' work, polling after each. On one rank
/// the slice at the top of V has a triangle of zeros.
template <class Body>
void in_slices(Range rows, Index work_a_row, bool has_triangle, const Poll& poll,
               const Body& body) {
  constexpr Index slice_work = 100'000'000;
  const Index step = poll ? round_up(slice_work / work_a_row + 1, 256) : rows.size();
  for (Index top = rows.begin; top < rows.end; top += step) {
    body(Range{top, std::min(rows.end, top + step)},
         has_triangle && top == 0 ? Shape::lower : Shape::dense);
    if (poll) poll();
  }
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  bool is_host() const override { return true; }
  std::unique_ptr<Resident> attach(View host) override {
    return std::make_unique<HostMemory>(host);
  }
  Backend& worker(int /*index*/) override { return single_thread(); }

  void read(ConstView from, View host) override { write(from, host); }
  void write(ConstView host, View to) override {
    for_rows(to.rows, to.columns,
             [&](Range rows) { copy(host.row_block(rows), to.row_block(rows)); });
  }

  Matrix gram(ConstView a) override {
    return sum_over_rows(a, a.columns,
                         [&](Range rows, View sum) { kernels::add_gram(a.row_block(rows), sum); });
  }

  Matrix cross_product(ConstView a, ConstView b) override {
    return sum_over_rows(a, b.columns, [&](Range rows, View sum) {
      kernels::add_transposed_product(a.row_block(rows), b.row_block(rows), sum);
    });
  }

  Matrix column_magnitudes(ConstView a) override {
    Matrix largest(a.columns, 1);
    for_parts(a.columns, parts_for(a.rows, a.columns) > 1 ? threads_ : 1,
              [&](Index j) { largest(j, 0) = kernels::largest_magnitude(a.column(j)); });
    return largest;
  }

  void solve_right(View a, ConstView host_upper) override {
    for_rows(a.rows, a.columns * a.columns,
             [&](Range rows) { kernels::solve_right(a.row_block(rows), host_upper); });
  }

  void multiply_right(View a, ConstView host_factor) override {
    constexpr Index rows_a_chunk = 128;
    for_rows(a.rows, a.columns * a.columns, [&](Range part) {
      for (Index top = part.begin; top < part.end; top += rows_a_chunk) {
        const View chunk = a.row_block({top, std::min(part.end, top + rows_a_chunk)});
        Matrix product(chunk.rows, chunk.columns);
        kernels::add_product(1, chunk, host_factor, product);
        copy(product, chunk);
      }
    });
  }

  void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
               const Poll& poll) override {
    // Threads take columns where each gets enough to pay for packing V itself; otherwise rows.
    constexpr Index fewest_columns = 96;
    constexpr Index most_columns = 1200;
    const bool by_columns =
        down.size() == 1 && c.columns >= fewest_columns * threads_ && c.rows < 8 * c.columns;
    const int teams = by_columns ? threads_ : 1;
    const Index slabs = round_up(ceiling_divide(c.columns, most_columns), teams);
    for_parts(slabs, teams, [&](Index slab) {
      (by_columns ? single_thread() : *this)
          .reflect_slab(h, apply, c.column_block(share(c.columns, slab, slabs, 6)), down, poll);
    });
  }

 private:
  static CpuBackend& single_thread() {
    static CpuBackend backend(1);
    return backend;
  }

  /// c -= V (op(T) (Vᵀ c)).
  void reflect_slab(const BlockReflector& h, Apply apply, View c, Communicator& down,
                    const Poll& poll) {
    const bool has_triangle = down.size() == 1;
    Matrix product = sum_over_rows(h.v, c.columns, [&](Range part, View sum) {
      in_slices(part, h.v.columns * c.columns, has_triangle, poll, [&](Range rows, Shape shape) {
        kernels::add_transposed_product(h.v.row_block(rows), c.row_block(rows), sum, shape);
      });
    });
    sum_over(down, product);
    const Matrix weights = times_t(h.t_transposed, apply, product);
    for_rows(c.rows, h.v.columns * c.columns, [&](Range part) {
      in_slices(part, h.v.columns * c.columns, has_triangle, poll, [&](Range rows, Shape shape) {
        kernels::add_product(-1, h.v.row_block(rows), weights, c.row_block(rows), shape);
      });
    });
  }

  Matrix times_t(ConstView t_transposed, Apply apply, ConstView w) const {
    Matrix result(w.rows, w.columns);
    const Index parts = std::min<Index>(threads_, parts_for(w.columns, w.rows * w.rows));
    for_parts(parts, threads_, [&](Index part) {
      const Range columns = share(w.columns, part, parts);
      const View into = result.view().column_block(columns);
      if (apply == Apply::q) {
        kernels::add_transposed_product(t_transposed, w.column_block(columns), into, Shape::lower);
      } else {
        kernels::add_product(1, t_transposed, w.column_block(columns), into, Shape::lower);
      }
    });
    return result;
  }

  /// Small work stays on one thread. Long work is cut finer than the threads, which then make up
  /// for one that the system holds back.
  Index parts_for(Index rows, Index work_a_row) const {
    constexpr Index least_work = Index{1} << 17;
    constexpr Index long_rows = 4096;
    if (threads_ == 1) return 1;
    const Index worthwhile = std::min(rows / 32, rows * (work_a_row + 16) / least_work);
    const Index rounds = std::clamp<Index>(rows / (long_rows * threads_), 1, 8);
    return std::clamp<Index>(worthwhile, 1, rounds * threads_);
  }

  template <class Body>
  void for_rows(Index rows, Index work_a_row, const Body& body) const {
    const Index parts = parts_for(rows, work_a_row);
    for_parts(parts, threads_, [&](Index part) { body(share(rows, part, parts, row_grain)); });
  }

  /// The sum, in a fixed order, of what body(rows, sum) adds for each part of the rows of `left`.
  template <class Body>
  Matrix sum_over_rows(ConstView left, Index columns, const Body& body) const {
    const Index parts = parts_for(left.rows, left.columns * columns);
    std::vector<Matrix> sums(parts);
    for_parts(parts, threads_, [&](Index part) {
      sums[part] = Matrix(left.columns, columns);
      body(share(left.rows, part, parts, row_grain), sums[part].view());
    });
    const Index strips = parts > 1 ? std::min<Index>(threads_, columns / 32 + 1) : 0;
    for_parts(strips, threads_, [&](Index strip) {
      const Range some = share(columns, strip, strips);
      for (Index part = 1; part < parts; ++part) {
        add(1, sums[part].view().column_block(some), sums[0].view().column_block(some));
      }
    });
    return std::move(sums[0]);
  }

  static constexpr Index row_grain = 32;  // Whole tiles on every vector target.
  int threads_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(int threads) { return std::make_unique<CpuBackend>(threads); }

}  // namespace tercet::qr
