#include "cuda/qr/lane.hpp"

#include <bit>

#include "cuda/qr/kernels.hpp"
#include "qr/matrix/grid.hpp"

namespace tercet::qr::device {

Lane::Lane(const gpu::Card& card, const std::string& purpose, gpu::Stream::Priority priority)
    : square_(card),
      product_(card),
      weights_(card),
      host_factors_(card),
      verdict_(card),
      staging_(card),
      done_(card),
      stream_(card, purpose, priority) {}

void Lane::read(ConstView from, View host) {
  if (from.empty()) return;
  staging_.download_runs(from.data, from.stride, host.data, host.stride, from.rows, from.columns,
                         stream_);
}

void Lane::write(ConstView host, View to) {
  if (to.empty()) return;
  staging_.upload_runs(host.data, host.stride, to.data, to.stride, to.rows, to.columns, stream_);
}

void Lane::copy(ConstView from, View to) {
  stream_.copy_runs(from.data, from.stride, to.data, to.stride, to.rows, to.columns);
}

void Lane::wait(const Poll& poll) {
  if (poll) {
    for (stream_.mark(done_); !done_.is_passed();) poll();
  }
  stream_.wait();
}

Matrix Lane::cross_product(ConstView a, ConstView b) {
  if (a.empty() || b.empty()) return {a.columns, b.columns};
  const auto timed_product = [&] {
    const gpu::StreamTimer timer(stream_, "GPU cross product");
    return transposed_product(a, b);
  };
  return downloaded(timed_product());
}

Matrix Lane::column_magnitudes(ConstView a) {
  if (a.empty()) return {a.columns, 1};
  const View largest = workspace(product_, a.columns, 1);
  find_magnitudes(a, largest.data, stream_);
  return downloaded(largest);
}

void Lane::solve_right(View a, ConstView host_upper) {
  if (a.empty()) return;
  const gpu::StreamTimer timer(stream_, "GPU substitution");
  substitute(a, uploaded(transposed(host_upper), square_), stream_);
}

void Lane::multiply_right(View a, ConstView host_factor) {
  if (a.empty()) return;
  const gpu::StreamTimer timer(stream_, "GPU right product");
  const View factor = uploaded(host_factor, square_);
  for (Index top = 0; top < a.rows; top += widest_slab) {
    const View chunk = a.row_block({top, std::min(a.rows, top + widest_slab)});
    const View product = workspace(product_, chunk.rows, chunk.columns);
    blas_.multiply(CUBLAS_OP_N, 1, chunk, factor, 0, product);
    copy(product, chunk);
  }
}

void Lane::reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
                   const Poll& /*poll*/) {
  if (down.size() > 1) {
    Matrix product = cross_product(h.v, c);
    sum_over(down, product);
    return finish_reflection(h, apply, product, c);
  }
  if (c.empty()) return;
  const gpu::StreamTimer timer(stream_, "GPU update");
  View t_transposed;
  for (Index first = 0; first < c.columns; first += widest_slab) {
    const View slab = c.column_block({first, std::min(c.columns, first + widest_slab)});
    const View product = transposed_product(h.v, slab);
    if (first == 0) t_transposed = uploaded(h.t_transposed, square_);  // While the card multiplies.
    subtract_reflection(h.v, t_transposed, apply, product, slab);
  }
}

void Lane::finish_reflection(const BlockReflector& h, Apply apply, ConstView host_product, View c) {
  if (c.empty()) return;
  const gpu::StreamTimer timer(stream_, "GPU update");
  subtract_reflection(h.v, uploaded(h.t_transposed, square_), apply,
                      uploaded(host_product, product_), c);
}

PanelBackend::Pass Lane::make_pass(View panel) {
  const gpu::StreamTimer timer(stream_, "GPU panel");
  const Index width = panel.columns;
  const View squares = workspace(square_, width, 6 * width);
  const auto square = [&](Index k) { return squares.column_block({k * width, (k + 1) * width}); };
  const View t_transposed = square(0);
  const SmallFactors small{square(1), square(2), square(3), square(4)};
  Verdict* const verdict = verdict_.reserve(1).data();
  find_small_factors(transposed_product(panel, panel), panel.row_block({0, width}), small, verdict,
                     stream_);
  blas_.multiply(CUBLAS_OP_T, 1, small.r_inverse, small.u_transposed, 0, square(5));
  blas_.multiply(CUBLAS_OP_T, -1, small.signed_v_inverse, square(5), 0, t_transposed);
  const View host{host_factors_.reserve(2 * widest_pass() * widest_pass()).data(), width, 2 * width,
                  width};
  copy(squares.column_block({0, 2 * width}), host);
  stream_.mark(done_);
  done_.wait();

  // The card substitutes while the host unpacks.
  Pass pass{*verdict, {}};
  if (pass.verdict == Verdict::nearly_orthogonal) {
    substitute(panel.rows_from(width), small.u_transposed, stream_);
    pass.factors.t_transposed = Matrix(host.column_block({0, width}));
  } else if (pass.verdict == Verdict::independent) {
    substitute(panel, small.r_transposed, stream_);
  }
  pass.factors.r = transposed(host.column_block({width, 2 * width}));
  return pass;
}

/// A product with few tiles would leave most of the card idle, so its sums are cut into slices.
View Lane::transposed_product(ConstView a, ConstView b) {
  constexpr Index tile = 128;
  constexpr Index fewest_rows = 256;
  const Index tiles = ceiling_divide(a.columns, tile) * ceiling_divide(b.columns, tile);
  const Index wanted = std::max<Index>(1, 2 * stream_.card().multiprocessors / tiles);
  const Index height = std::max(fewest_rows, round_up(ceiling_divide(a.rows, wanted), 32));
  const Index slices = ceiling_divide(a.rows, height);
  const Index batched = slices > 1 ? a.rows / height : 0;

  const View terms = workspace(product_, a.columns * b.columns, slices);
  const auto term = [&](Index slice) {
    return View{&terms(0, slice), a.columns, b.columns, a.columns};
  };
  if (batched > 0) {
    blas_.cross_slices(a.row_block({0, height}), b.row_block({0, height}), term(0), batched);
  }
  if (batched < slices) {
    blas_.multiply(CUBLAS_OP_T, 1, a.rows_from(batched * height), b.rows_from(batched * height), 0,
                   term(batched));
  }
  if (slices > 1) sum_columns(terms, stream_);
  return term(0);
}

void Lane::subtract_reflection(ConstView v, ConstView t_transposed, Apply apply, ConstView product,
                               View c) {
  const View weights = workspace(weights_, product.rows, product.columns);
  blas_.multiply(apply == Apply::q ? CUBLAS_OP_T : CUBLAS_OP_N, 1, t_transposed, product, 0,
                 weights);
  blas_.multiply(CUBLAS_OP_N, -1, v, weights, 1, c);
}

/// Growing waits for the whole card, so it is done by doubling.
View Lane::workspace(Buffer& buffer, Index rows, Index columns) {
  const auto size = static_cast<std::size_t>(rows * columns);
  if (size > buffer.size()) {
    stream_.wait();
    buffer.reserve(std::bit_ceil(size));
  }
  return {buffer.data(), rows, columns, rows};
}

View Lane::uploaded(ConstView host, Buffer& buffer) {
  const View there = workspace(buffer, host.rows, host.columns);
  write(host, there);
  return there;
}

Matrix Lane::downloaded(ConstView from) {
  Matrix host(from.rows, from.columns);
  read(from, host);
  return host;
}

}  // namespace tercet::qr::device
