#include "cuda/runtime/sorting.hpp"

#include "cuda/search/kernels.hpp"

namespace tercet::search::device {
namespace {

struct BySegment {
  template <class Record>
  __host__ __device__ bool operator()(const OfSegment<Record>& first,
                                      const OfSegment<Record>& second) const {
    if (first.segment != second.segment) return first.segment < second.segment;
    return comes_before(first, second);
  }
};

}  // namespace

void sort_words(DeviceArray<Word>& words, DeviceArray<Word>& spare, std::size_t count,
                int first_bit, int end_bit, DeviceArray<std::byte>& workspace, Stream& stream) {
  gpu::radix_sort(words, spare, count, first_bit, end_bit, workspace, stream);
}

void sort(std::span<OfSegment<Diagonal>> diagonals, DeviceArray<std::byte>& workspace,
          Stream& stream) {
  gpu::merge_sort(diagonals, BySegment(), workspace, stream);
}

void sort(std::span<OfSegment<Chain>> chains, DeviceArray<std::byte>& workspace, Stream& stream) {
  gpu::merge_sort(chains, BySegment(), workspace, stream);
}

}  // namespace tercet::search::device
