#include "qr/factor/panel_exchange.hpp"

#include "parallel/agreement.hpp"

namespace tercet::qr {
namespace {

constexpr Index header_doubles = 8;  // Keeps what follows on cache lines.

}  // namespace

PanelExchange::PanelExchange(const DistributedView& matrix, const Blocks& blocks, Index first,
                             Backend& backend)
    : matrix_(matrix),
      blocks_(&blocks),
      backend_(&backend),
      steps_(blocks.is_shared() ? std::clamp<Index>(blocks.count() - 1, 0, blocks.panels()) : 0),
      end_(blocks.panels()),
      started_(first),
      present_(first) {
  if (all_started()) return;
  const Index width = std::min(blocks.widest(), matrix.diagonal());
  // One allocation, which the allocator keeps for the next call rather than giving its pages back.
  buffer_size_ = round_up(header_doubles + (width + matrix.local.rows) * width, 8);
  agreed(matrix.grid->all(), [&] {
    storage_ =
        std::make_unique_for_overwrite<double[]>(std::min(buffer_count, steps_) * buffer_size_);
  });
}

std::optional<Index> PanelExchange::next() {
  if (all_started() || buffer(started_).transfer) return std::nullopt;
  return started_;
}

void PanelExchange::start_sending(const BlockReflector& reflector, Index end) {
  end_ = std::min(end_, end);
  std::fill_n(&end_in_buffer(started_), header_doubles, static_cast<double>(end_));
  copy(reflector.t_transposed, t_in_buffer(started_));
  backend_->read(reflector.v, v_in_buffer(started_));
  start();
}

void PanelExchange::start_receiving() { start(); }

void PanelExchange::start() {
  const View v = v_in_buffer(started_);
  const std::span message(&end_in_buffer(started_), v.data + v.rows * v.columns);
  buffer(started_).transfer = matrix_.grid->across().start_broadcast(
      std::as_writable_bytes(message), blocks_->owner(started_));
  ++started_;
}

Index PanelExchange::poll() {
  for (Buffer& each : buffers_) {
    if (each.transfer && each.transfer->done()) each.transfer.reset();
  }
  const auto is_here = [&](Index step) { return blocks_->is_mine(step) || !buffer(step).transfer; };
  for (; present_ < started_ && is_here(present_); ++present_) {
    end_ = std::min(end_, static_cast<Index>(end_in_buffer(present_)));
  }
  return present_;
}

BlockReflector PanelExchange::received(Index step) {
  buffer(step).resident.reset();
  buffer(step).resident = backend_->attach_reflectors(v_in_buffer(step));
  return {v_in_buffer(step), t_in_buffer(step)};
}

View PanelExchange::t_in_buffer(Index step) {
  const Index width = blocks_->columns(step).size();
  return {&end_in_buffer(step) + header_doubles, width, width, width};
}

View PanelExchange::v_in_buffer(Index step) {
  const Range columns = blocks_->columns(step);
  const Index rows = matrix_.rows.from(columns.begin).local_size();
  return {t_in_buffer(step).data + columns.size() * columns.size(), rows, columns.size(), rows};
}

}  // namespace tercet::qr
