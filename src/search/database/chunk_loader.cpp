#include "search/database/chunk_loader.hpp"

#include "core/stage_timer.hpp"

namespace tercet::search {

Chunk& ChunkLoader::open(std::size_t number) {
  if (current_ && current_->number() == number) return *current_;
  const StageTimer timer("map");
  loading_ = {};
  current_ = std::move(ahead_);
  if (current_ && current_->number() != number) current_.reset();
  if (!current_) current_ = std::make_unique<Chunk>(database_, number);
  return *current_;
}

void ChunkLoader::load_ahead(std::size_t number, bool with_index) {
  if (ahead_) return;
  ahead_ = std::make_unique<Chunk>(database_, number);
  loading_ = std::jthread([chunk = ahead_.get(), with_index](const std::stop_token& stop) {
    const StageTimer timer("load ahead");
    try {
      chunk->load(with_index, stop);
    } catch (const Error&) {
      // A damaged block stays unverified, and fails again if the search touches it.
    }
  });
}

}  // namespace tercet::search
