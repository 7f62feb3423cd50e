#include "cuda/qr/blas.hpp"

#include "core/error.hpp"

namespace tercet::qr::device {
namespace {

void check_blas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw RunError("GPU: {} ({})", cublasGetStatusString(status), call);
}

int narrow(Index size) { return static_cast<int>(size); }

}  // namespace

Blas::~Blas() {
  // A fault here follows one that has been thrown.
  if (handle_ != nullptr && cudaSetDevice(stream_.card().number) == cudaSuccess) {
    cublasDestroy(handle_);
  }
}

cublasHandle_t Blas::handle() {
  cudaStream_t stream = stream_.handle();
  if (handle_ == nullptr) {
    check_blas(cublasCreate(&handle_), "cublasCreate");
    check_blas(cublasSetStream(handle_, stream), "cublasSetStream");
  }
  return handle_;
}

void Blas::multiply(cublasOperation_t on_a, double alpha, ConstView a, ConstView b, double beta,
                    View c) {
  check_blas(cublasDgemm(handle(), on_a, CUBLAS_OP_N, narrow(c.rows), narrow(c.columns),
                         narrow(b.rows), &alpha, a.data, narrow(a.stride), b.data, narrow(b.stride),
                         &beta, c.data, narrow(c.stride)),
             "cublasDgemm");
}

void Blas::cross_slices(ConstView a, ConstView b, View c, Index count) {
  const double one = 1;
  const double zero = 0;
  check_blas(cublasDgemmStridedBatched(
                 handle(), CUBLAS_OP_T, CUBLAS_OP_N, narrow(c.rows), narrow(c.columns),
                 narrow(a.rows), &one, a.data, narrow(a.stride), a.rows, b.data, narrow(b.stride),
                 b.rows, &zero, c.data, narrow(c.stride), c.rows * c.columns, narrow(count)),
             "cublasDgemmStridedBatched");
}

}  // namespace tercet::qr::device
