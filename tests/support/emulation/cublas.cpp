// cuBLAS's products, checked as cuBLAS checks them, deferred like kernels and done by the BLAS.

#include <cublas_v2.h>

#include <algorithm>

#include "support/emulation/cards.hpp"

extern "C" void dgemm_(const char*, const char*, const int* m, const int* n, const int* k,
                       const double* alpha, const double* a, const int* lda, const double* b,
                       const int* ldb, const double* beta, double* c, const int* ldc, std::size_t,
                       std::size_t);

struct cublasContext {
  int card;
  cudaStream_t stream = nullptr;
};

namespace {

/// The last entry of the last matrix of a batch.
const double* last_entry(const double* first, long long rows, long long columns, int stride,
                         long long step, int count) {
  return first + (count - 1) * step + (columns - 1) * stride + rows - 1;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_INVALID_VALUE ? "an unsupported value or parameter was passed"
                                               : "the function failed to launch on the GPU";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext{tercet::emulation::current_card()};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,
                           int m, int n, int k, const double* alpha, const double* a, int lda,
                           const double* b, int ldb, const double* beta, double* c, int ldc) {
  return cublasDgemmStridedBatched(handle, on_a, on_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta,
                                   c, ldc, 0, 1);
}

cublasStatus_t cublasDgemmStridedBatched(cublasHandle_t handle, cublasOperation_t on_a,
                                         cublasOperation_t on_b, int m, int n, int k,
                                         const double* alpha, const double* a, int lda,
                                         long long a_step, const double* b, int ldb,
                                         long long b_step, const double* beta, double* c, int ldc,
                                         long long c_step, int count) {
  const auto [a_rows, a_columns] = on_a == CUBLAS_OP_N ? std::pair(m, k) : std::pair(k, m);
  const auto [b_rows, b_columns] = on_b == CUBLAS_OP_N ? std::pair(k, n) : std::pair(n, k);
  // Stricter than cuBLAS: the plugin has no use for empty products or the default stream.
  if (std::min({m, n, k, count}) < 1 || lda < a_rows || ldb < b_rows || ldc < m ||
      handle->stream == nullptr || handle->card != tercet::emulation::current_card()) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const cudaError_t status = tercet::emulation::enqueue(
      handle->stream,
      {a, b, c, last_entry(a, a_rows, a_columns, lda, a_step, count),
       last_entry(b, b_rows, b_columns, ldb, b_step, count),
       last_entry(c, m, n, ldc, c_step, count)},
      [=, scale = *alpha, keep = *beta] {
        for (int i = 0; i < count; ++i) {
          dgemm_(on_a == CUBLAS_OP_N ? "N" : "T", on_b == CUBLAS_OP_N ? "N" : "T", &m, &n, &k,
                 &scale, a + i * a_step, &lda, b + i * b_step, &ldb, &keep, c + i * c_step, &ldc, 1,
                 1);
        }
      });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
