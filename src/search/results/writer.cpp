#include "search/results/writer.hpp"

#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"

namespace tercet::search {
namespace {

constexpr int rows_tag = 2;

}  // namespace

RowWriter::RowWriter(const SearchOptions& options, Communicator& ranks) : ranks_(ranks) {
  std::vector<std::string> inputs = options.queries;
  inputs.push_back(options.database);
  agreed_on_root(ranks, [&] { file_.emplace(options.output, inputs); });
}

void RowWriter::append(const Rows& rows) {
  const StageTimer timer("write");
  std::vector<std::size_t> sizes;
  for (const std::string& piece : rows.text) sizes.push_back(piece.size());
  const auto all_sizes = ranks_.gather(sizes);
  PendingError pending;
  for (const std::string& piece : rows.text) {
    ranks_.is_root() ? pending.attempt([&] { file_->write(piece); })
                     : ranks_.send(std::span(piece), 0, rows_tag);
  }
  std::string piece;
  for (int rank = 1; rank < std::ssize(all_sizes); ++rank) {
    for (const std::size_t size : all_sizes[rank]) {
      piece.resize(size);
      ranks_.receive(std::span(piece), rank, rows_tag);
      pending.attempt([&] { file_->write(piece); });
    }
  }
  pending.agree(ranks_);
}

void RowWriter::commit(std::string_view suffix) {
  agreed_on_root(ranks_, [&] { file_->commit(suffix); });
}

}  // namespace tercet::search
