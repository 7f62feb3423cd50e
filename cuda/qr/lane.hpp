#pragma once

#include "cuda/qr/blas.hpp"
#include "cuda/qr/small_factors.hpp"
#include "cuda/runtime/memory.hpp"
#include "cuda/runtime/staging.hpp"
#include "qr/backend.hpp"

namespace tercet::qr::device {

/// One stream of a card, on views of that card's memory. Calls that bring nothing to the host may
/// return before their work is done, but have read their host operands.
class Lane final : public PanelBackend {
 public:
  /// Wider updates are done in slabs, which bounds the workspace.
  static constexpr Index widest_slab = 16'384;

  Lane(const gpu::Card& card, const std::string& purpose, gpu::Stream::Priority priority);

  void read(ConstView from, View host) override;
  void write(ConstView host, View to) override;
  void reflect(const BlockReflector& h, Apply apply, View c, Communicator& down,
               const Poll& poll) override;

  Matrix gram(ConstView a) override { return cross_product(a, a); }
  Matrix cross_product(ConstView a, ConstView b) override;
  Matrix column_magnitudes(ConstView a) override;
  void solve_right(View a, ConstView host_upper) override;
  void multiply_right(View a, ConstView host_factor) override;
  void finish_reflection(const BlockReflector& h, Apply apply, ConstView host_product,
                         View c) override;
  Index widest_pass() const override { return widest_small_factors; }
  Pass make_pass(View panel) override;

  /// Between the memories of any cards.
  void copy(ConstView from, View to);
  /// Until all its work is done.
  void wait(const Poll& poll = {});

 private:
  using Buffer = gpu::DeviceArray<double>;

  View workspace(Buffer& buffer, Index rows, Index columns);
  View uploaded(ConstView host, Buffer& buffer);
  Matrix downloaded(ConstView from);
  /// aᵀ b, in `product_`.
  View transposed_product(ConstView a, ConstView b);
  /// c -= V (op(T) product).
  void subtract_reflection(ConstView v, ConstView t_transposed, Apply apply, ConstView product,
                           View c);

  Buffer square_;
  Buffer product_;
  Buffer weights_;
  gpu::PinnedArray<double> host_factors_;
  gpu::PinnedArray<Verdict> verdict_;
  gpu::Staging staging_;
  gpu::Event done_;
  gpu::Stream stream_;
  Blas blas_{stream_};
};

}  // namespace tercet::qr::device
