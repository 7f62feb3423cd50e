#include "search/results/writer.hpp"

#include <filesystem>
#include <numeric>

#include "core/stage_timer.hpp"
#include "parallel/agreement.hpp"
#include "search/scratch_folder.hpp"

namespace tercet::search {
namespace {

constexpr int rows_tag = 2;
/// For fewer, opening a file on all ranks costs more than sending their rows to the first.
constexpr int least_ranks_side_by_side = 6;
constexpr std::string_view partial_suffix = ".partial";

}  // namespace

RowWriter::RowWriter(const SearchOptions& options, Communicator& ranks)
    : options_(options),
      ranks_(ranks),
      paths_{options.output, options.aligned_output, options.unaligned_output} {
  agreed_on_root(ranks, [&] { open_files(); });
}

void RowWriter::open_files() {
  std::vector<std::string> inputs = options_.queries;
  inputs.push_back(options_.database);
  for (int output = 0; output < Rows::outputs; ++output) {
    const std::string& path = paths_[output];
    if (output != Rows::hits && path.empty()) continue;
    const Compression compression = output == Rows::hits ? options_.compression : Compression::none;
    const bool is_file =
        !files_[output].emplace(path, inputs, compression, options_.threads).draft_path().empty();
    if (!is_file && !options_.checkpoint.folder.empty())
      throw InputError(
          "--checkpoint: every output must be a file, since a resumed run rewrites it");
    for (int earlier = 0; earlier < output && is_file; ++earlier) {
      if (files_[earlier] && same_place(paths_[earlier], path))
        throw InputError("{}: named as two different files of this run", path);
    }
  }
  if (options_.layout == Layout::sam) spool_.emplace(scratch_folder(options_, false));
}

void RowWriter::start(const std::string& header, Checkpoint& checkpoint) {
  const StageTimer timer("write");
  checkpoint_ = &checkpoint;
  if (ranks_.size() >= least_ranks_side_by_side && !checkpoint.is_on() &&
      options_.compression == Compression::none && options_.layout != Layout::sam)
    share_file();
  if (shared_) return append_side_by_side(std::span(&header, ranks_.is_root() ? 1 : 0));
  agreed_on_root(ranks_, [&] {
    if (!checkpoint.resumes()) return record(Rows::hits, header);
    for (int output = 0; output < Rows::outputs; ++output)
      checkpoint.replay(output, [&](std::string_view text) { write(output, text); });
  });
}

void RowWriter::share_file() {
  std::string draft = ranks_.is_root() ? files_[Rows::hits]->draft_path() : "";
  ranks_.broadcast_resizing(draft);
  std::error_code absent;
  // A pipe, or a folder that only the first rank's node has.
  if (ranks_.any(!std::filesystem::exists(draft, absent))) return;
  shared_ = ranks_.open(draft, SharedFile::Access::write, options_.output);
}

void RowWriter::write(int output, std::string_view text) {
  output == Rows::hits&& spool_ ? spool_->add(text) : files_[output]->write(text);
}

void RowWriter::record(int output, std::string_view text) {
  write(output, text);
  checkpoint_->append(output, text);
}

void RowWriter::append(const Rows& rows) {
  const StageTimer timer("write");
  shared_ ? append_side_by_side(rows.text[Rows::hits])
          : append_through_root(Rows::hits, rows.text[Rows::hits]);
  for (const int output : {Rows::aligned, Rows::unaligned}) {
    if (!paths_[output].empty()) append_through_root(output, rows.text[output]);
  }
}

void RowWriter::append_side_by_side(std::span<const std::string> pieces) {
  std::uint64_t bytes = 0;
  for (const std::string& piece : pieces) bytes += piece.size();
  const std::vector<std::uint64_t> sizes = ranks_.allgather_value(bytes);
  std::uint64_t offset = std::reduce(sizes.begin(), sizes.begin() + ranks_.rank(), shared_bytes_);
  shared_bytes_ = std::reduce(sizes.begin(), sizes.end(), shared_bytes_);
  agreed(ranks_, [&] {
    for (const std::string& piece : pieces) {
      if (!piece.empty()) shared_->write_at(offset, std::as_bytes(std::span(piece)));
      offset += piece.size();
    }
  });
}

void RowWriter::append_through_root(int output, std::span<const std::string> pieces) {
  std::vector<std::size_t> sizes;
  for (const std::string& piece : pieces) sizes.push_back(piece.size());
  const auto all_sizes = ranks_.gather(sizes);
  PendingError pending;
  for (const std::string& piece : pieces) {
    ranks_.is_root() ? pending.attempt([&] { record(output, piece); })
                     : ranks_.send(std::span(piece), 0, rows_tag);
  }
  std::string piece;
  for (int rank = 1; rank < std::ssize(all_sizes); ++rank) {
    for (const std::size_t size : all_sizes[rank]) {
      piece.resize(size);
      ranks_.receive(std::span(piece), rank, rows_tag);
      pending.attempt([&] { record(output, piece); });
    }
  }
  pending.agree(ranks_);
}

void RowWriter::commit(bool is_complete) {
  const StageTimer timer("write");
  if (shared_) agreed(ranks_, [&] { shared_->close(); });
  agreed_on_root(ranks_, [&] {
    if (spool_) spool_->replay([&](std::string_view text) { files_[Rows::hits]->write(text); });
    for (std::optional<ResultFile>& file : files_) {
      if (file) file->finish();
    }
    for (int output = Rows::outputs - 1; output >= 0; --output) {  // the hits appear last
      if (!files_[output]) continue;
      files_[output]->commit(is_complete ? "" : partial_suffix);
      std::error_code absent;
      if (is_complete && checkpoint_->resumes())
        std::filesystem::remove(paths_[output] + std::string(partial_suffix), absent);
    }
  });
}

}  // namespace tercet::search
