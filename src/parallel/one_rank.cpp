#include "parallel/one_rank.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/file.hpp"

namespace tercet {
namespace {

class FinishedTransfer final : public Transfer {
 public:
  bool done() override { return true; }
  void wait() override {}
};

class UnsharedFile final : public SharedFile {
 public:
  explicit UnsharedFile(File file) : file_(std::move(file)) {}
  void read_at(std::uint64_t offset, std::span<std::byte> buffer) override {
    file_.read_at(offset, buffer);
  }
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) override {
    file_.write_at(offset, bytes);
  }
  void close() override { file_.close(); }

 private:
  File file_;
};

class OneRank final : public Communicator {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  Traffic traffic() const override { return {}; }

  void barrier() override {}
  Request start_barrier() override { return std::make_unique<FinishedTransfer>(); }
  void broadcast_bytes(std::span<std::byte>, int) override {}
  Request start_broadcast(std::span<std::byte>, int) override { return start_barrier(); }
  void allreduce(std::span<double>, Reduction) override {}
  void allreduce(std::span<std::int64_t>, Reduction) override {}
  void allgather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) override {
    std::copy(mine.begin(), mine.end(), all.begin());
  }
  std::vector<Bytes> exchange(std::vector<Bytes> outgoing) override { return outgoing; }
  std::unique_ptr<Communicator> split(int, int) override { return one_rank(); }
  std::unique_ptr<Communicator> split_by_node() override { return one_rank(); }

  std::unique_ptr<SharedFile> open(const std::string& path, SharedFile::Access access,
                                   const std::string& name) override {
    return std::make_unique<UnsharedFile>(access == SharedFile::Access::read
                                              ? File::open_to_read(path)
                                              : File::open_to_write(path, name));
  }

  Request start_send(std::span<const std::byte>, int, int) override { throw no_other_rank(); }
  Request start_receive(std::span<std::byte>, int, int) override { throw no_other_rank(); }
  std::optional<Envelope> probe(int) override { return std::nullopt; }

 private:
  static std::logic_error no_other_rank() { return std::logic_error("there is no other rank"); }
};

}  // namespace

std::unique_ptr<Communicator> one_rank() { return std::make_unique<OneRank>(); }

}  // namespace tercet
