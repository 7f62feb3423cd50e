#include "qr/backend.hpp"
#include "qr/kernels/kernels.hpp"
#include "qr/matrix/for_columns.hpp"
#include "qr/matrix/grid.hpp"

namespace tercet::qr {
namespace {

using kernels::Shape;

/// Calls body(rows, shape) on slices of a few milliseconds' work, polling after each. Only the
/// slice at the top of V has the shape `at_top`.
template <class Body>
void in_slices(Range rows, Index work_a_row, Shape at_top, const Poll& poll, const Body& body) {
  constexpr Index slice_work = 100'000'000;
  const Index step = poll ? round_up(slice_work / work_a_row + 1, 256) : rows.size();
  for (Index top = rows.begin; top < rows.end; top += step) {
    body(Range{top, std::min(rows.end, top + step)}, top == 0 ? at_top : Shape::dense);
    if (poll) poll();
  }
}

class CpuBackend final : public Backend, public PanelBackend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  std::unique_ptr<Resident> attach(View /*host*/, Index /*block*/) override {
    return std::make_unique<Resident>();
  }
  std::unique_ptr<Resident> attach_reflectors(ConstView /*host*/) override {
    return std::make_unique<Resident>();
  }
  Backend& worker(int /*index*/) override { return single_thread(); }
  void with_panel(View panel, const PanelWork& work) override { work(*this, panel); }

  void edit(View part, const std::function<void(View)>& body) override { body(part); }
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
    return transposed_product(a, b, Shape::dense, {});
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

  void finish_reflection(const BlockReflector& h, Apply apply, ConstView host_product,
                         View c) override {
    subtract_product(h.v, times_t(h.t_transposed, apply, host_product), c, Shape::dense, {});
  }

  /// c -= V (op(T) (Vᵀ c)).
  void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
               const Poll& poll) override {
    if (down.size() > 1) return reflect_with_others(h, apply, c, down, poll);
    // Threads take columns where each gets enough to pay for packing V itself; otherwise rows.
    constexpr Index fewest_columns = 96;
    const bool by_columns = c.columns >= fewest_columns * threads_ && c.rows < 8 * c.columns;
    CpuBackend& team = by_columns ? single_thread() : *this;
    for_slabs(c.columns, by_columns ? threads_ : 1, [&](Range columns) {
      const View slab = c.column_block(columns);
      const Matrix product = team.transposed_product(h.v, slab, Shape::lower, poll);
      team.subtract_product(h.v, team.times_t(h.t_transposed, apply, product), slab, Shape::lower,
                            poll);
    });
  }

 private:
  static CpuBackend& single_thread() {
    static CpuBackend backend(1);
    return backend;
  }

  /// Calls body(columns) on slabs whose product with Vᵀ stays in the cache, `teams` at a time.
  template <class Body>
  static void for_slabs(Index columns, int teams, const Body& body) {
    constexpr Index most_columns = 1200;
    const Index slabs = round_up(ceiling_divide(columns, most_columns), teams);
    for_parts(slabs, teams, [&](Index slab) { body(share(columns, slab, slabs, 6)); });
  }

  void reflect_with_others(const BlockReflector& h, Apply apply, View c, Communicator& down,
                           const Poll& poll) const {
    Matrix product(h.v.columns, c.columns);
    for_slabs(c.columns, 1, [&](Range columns) {
      copy(transposed_product(h.v, c.column_block(columns), Shape::dense, poll),
           product.view().column_block(columns));
    });
    sum_over(down, product);
    for_slabs(c.columns, 1, [&](Range columns) {
      subtract_product(h.v, times_t(h.t_transposed, apply, product.view().column_block(columns)),
                       c.column_block(columns), Shape::dense, poll);
    });
  }

  Matrix transposed_product(ConstView v, ConstView c, Shape top, const Poll& poll) const {
    return sum_over_rows(v, c.columns, [&](Range part, View sum) {
      in_slices(part, v.columns * c.columns, top, poll, [&](Range rows, Shape shape) {
        kernels::add_transposed_product(v.row_block(rows), c.row_block(rows), sum, shape);
      });
    });
  }

  void subtract_product(ConstView v, ConstView weights, View c, Shape top, const Poll& poll) const {
    for_rows(c.rows, v.columns * c.columns, [&](Range part) {
      in_slices(part, v.columns * c.columns, top, poll, [&](Range rows, Shape shape) {
        kernels::add_product(-1, v.row_block(rows), weights, c.row_block(rows), shape);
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
