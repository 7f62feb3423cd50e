#pragma once

#include <memory>
#include <thread>

#include "search/database/chunk.hpp"

namespace tercet::search {

/// Keeps the chunk in use mapped, and loads the next one in the background.
class ChunkLoader {
 public:
  explicit ChunkLoader(const Database& database) : database_(database) {}

  /// Unmaps the chunk before, if that was another.
  Chunk& open(std::size_t number);
  void load_ahead(std::size_t number, bool with_index);

 private:
  const Database& database_;
  std::unique_ptr<Chunk> current_;
  std::unique_ptr<Chunk> ahead_;
  std::jthread loading_;
};

}  // namespace tercet::search
