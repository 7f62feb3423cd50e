#pragma once

#include <cublas_v2.h>

#include "cuda/runtime/stream.hpp"
#include "qr/matrix/view.hpp"

namespace tercet::qr::device {

/// cuBLAS on one stream, for views of its card's memory that are not empty and have under 2³¹ rows.
/// With a handle to each stream, its results repeat to the bit.
class Blas {
 public:
  explicit Blas(gpu::Stream& stream) : stream_(stream) {}
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas();

  /// c = alpha a b + beta c, or with aᵀ.
  void multiply(cublasOperation_t on_a, double alpha, ConstView a, ConstView b, double beta,
                View c);
  /// aᵀ b for each of `count` slices of rows, of which `a` and `b` are the first. The products lie
  /// end to end from the contiguous `c` on.
  void cross_slices(ConstView a, ConstView b, View c, Index count);

 private:
  /// Made at its first use, as it takes tens of megabytes. Also makes the card current.
  cublasHandle_t handle();

  gpu::Stream& stream_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace tercet::qr::device
