#include "cuda/lp/entry.hpp"

#include "cuda/host/plugin.hpp"
#include "cuda/lp/parts.hpp"
#include "cuda/runtime/memory.hpp"

namespace tercet::lp::device {
namespace {

class CardDevice final : public Device {
 public:
  explicit CardDevice(gpu::Card card) : card_(std::move(card)) {}

  [[nodiscard]] std::uint64_t free_bytes() const override { return gpu::usable_bytes(card_); }

  std::unique_ptr<dense::SweptColumns> swept_columns(const float* entries, std::size_t stride,
                                                     Index count) override {
    return make_swept_columns(card_, entries, stride, count);
  }
  std::unique_ptr<dense::TableauPart> tableau_part(Index rows, Index columns) override {
    return make_tableau_part(card_, rows, columns);
  }
  std::unique_ptr<SparsePricer> sparse_pricer(const SparseMatrix& matrix, Index resident) override {
    return make_sparse_pricer(card_, matrix, resident);
  }

 private:
  gpu::Card card_;
};

std::unique_ptr<Device> open_card(const gpu::Card& card) {
  return std::make_unique<CardDevice>(card);
}

}  // namespace

TERCET_GPU_EXPORT const gpu::LpEntry tercet_gpu_lp{open_card};

}  // namespace tercet::lp::device
