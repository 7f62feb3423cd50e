#include "cuda/host/qr_backend.hpp"

#include "cuda/qr/entry.hpp"
#include "parallel/agreement.hpp"
#include "qr/factor/factor.hpp"
#include "qr/generate.hpp"
#include "qr/kernels/kernels.hpp"

namespace tercet::qr {
namespace {

/// Starting CUDA and cuBLAS takes about a second, and an entry crosses the bus twice in about the
/// time that a thread takes for 40 operations.
bool gains_from_cards(Index rows, Index columns, int threads, int ranks) {
  constexpr double flops_a_second_a_thread = 50e9;
  const double seconds = flops(rows, columns) / (flops_a_second_a_thread * threads * ranks);
  return seconds > 2 && std::min(rows, columns) > 40 * threads;
}

/// Two panels that are tall enough for a card, and the update between them.
Matrix factored_sample(Backend& backend) {
  Matrix sample(1500, 80);
  const Grid grid;
  fill_random(on_one_rank(sample, grid), 1, 1);
  factor(on_one_rank(sample, grid), {.block_size = 40}, backend, Use::factors_only);
  return sample;
}

bool factors_as_the_cpu_does(Backend& backend) {
  Matrix difference = factored_sample(backend);
  add(-1, factored_sample(*cpu_backend(1)), difference);
  return kernels::largest_magnitude(difference.values()) < 1e-11;
}

}  // namespace

Processors choose_processors(Index rows, Index columns, int threads, gpu::Gpus& gpus,
                             Communicator& ranks) {
  const auto on_cards = [&](std::span<const gpu::Card> cards, int host_threads) {
    return gpus.entry<device::QrEntry>().make_backend(cards, host_threads);
  };
  const std::vector<gpu::Card> cards = gpus.claim(
      ranks.broadcast_value(gains_from_cards(rows, columns, threads, ranks.size())),
      [&](const gpu::Card& card) {
        return factors_as_the_cpu_does(*on_cards({&card, 1}, 1));
      },
      ranks);
  double bytes = 0;
  for (const gpu::Card& card : cards)
    bytes += static_cast<double>(card.memory_bytes) / card.sharers;
  Processors chosen{nullptr, ranks.allreduce_value(bytes, Reduction::max)};
  agreed(ranks,
         [&] { chosen.backend = cards.empty() ? cpu_backend(threads) : on_cards(cards, threads); });
  return chosen;
}

}  // namespace tercet::qr
