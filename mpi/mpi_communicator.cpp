#include "mpi/mpi_communicator.hpp"

#include <atomic>
#include <vector>

#include "core/stage_timer.hpp"
#include "core/stopwatch.hpp"
#include "mpi/mpi_file.hpp"
#include "mpi/pieces.hpp"

namespace tercet {
namespace {

constexpr int exchange_tag = 32000;
constexpr int barrier_tag = 32001;

std::atomic<std::uint64_t> total_bytes_sent = 0;
std::atomic<double> total_seconds_waiting = 0;

/// Counts its scope as time spent waiting for other ranks, and as a stage.
class Waiting {
 public:
  explicit Waiting(const char* stage) : timer_(stage) {}
  ~Waiting() { total_seconds_waiting += watch_.seconds(); }

 private:
  StageTimer timer_;
  Stopwatch watch_;
};

class MpiTransfer final : public Transfer {
 public:
  ~MpiTransfer() override { wait(); }

  MPI_Request* add() { return &requests_.emplace_back(); }

  bool done() override {
    if (requests_.empty()) return true;
    int finished = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished,
                MPI_STATUSES_IGNORE);
    if (finished != 0) requests_.clear();
    return finished != 0;
  }

  void wait() override {
    if (requests_.empty()) return;
    const Waiting waiting("MPI wait");
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  std::vector<MPI_Request> requests_;
};

/// In round k each rank tells the one 2^k ahead that it, and all whom it has heard from, have come.
/// SimGrid's MPI_Ibarrier lets a rank go as soon as the first one has.
class DisseminationBarrier final : public Transfer {
 public:
  explicit DisseminationBarrier(Communicator& ranks) : ranks_(ranks) { start_round(); }
  ~DisseminationBarrier() override { wait(); }

  bool done() override {
    while (heard_ && heard_->done()) start_round();
    return !heard_;
  }

  void wait() override {
    for (; heard_; start_round()) heard_->wait();
  }

 private:
  void start_round() {
    heard_.reset();
    const int size = ranks_.size();
    if (distance_ >= size) return;
    heard_ = ranks_.start_receive({}, (ranks_.rank() + size - distance_) % size, barrier_tag);
    told_.push_back(ranks_.start_send({}, (ranks_.rank() + distance_) % size, barrier_tag));
    distance_ *= 2;
  }

  Communicator& ranks_;
  int distance_ = 1;
  Request heard_;
  std::vector<Request> told_;
};

MPI_Op operation_of(Reduction reduction) {
  if (reduction == Reduction::sum) return MPI_SUM;
  return reduction == Reduction::min ? MPI_MIN : MPI_MAX;
}

class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(MPI_Comm owned) : handle_(owned) {
    MPI_Comm_rank(handle_, &rank_);
    MPI_Comm_size(handle_, &size_);
  }
  ~MpiCommunicator() override { MPI_Comm_free(&handle_); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  Traffic traffic() const override { return {total_bytes_sent, total_seconds_waiting}; }

  void barrier() override {
    if (size_ == 1) return;
    const Waiting waiting("MPI barrier");
    MPI_Barrier(handle_);
  }

  Request start_barrier() override { return std::make_unique<DisseminationBarrier>(*this); }

  void broadcast_bytes(std::span<std::byte> buffer, int root) override {
    if (size_ == 1) return;
    const Waiting waiting("MPI broadcast");
    if (rank_ == root) count_sent(buffer.size());
    for_each_piece(buffer, [&](std::byte* piece, int count) {
      MPI_Bcast(piece, count, MPI_BYTE, root, handle_);
    });
  }

  Request start_broadcast(std::span<std::byte> buffer, int root) override {
    auto transfer = std::make_unique<MpiTransfer>();
    if (rank_ == root) count_sent(buffer.size());
    for_each_piece(buffer, [&](std::byte* piece, int count) {
      MPI_Ibcast(piece, count, MPI_BYTE, root, handle_, transfer->add());
    });
    return transfer;
  }

  void allreduce(std::span<double> values, Reduction reduction) override {
    allreduce_as(MPI_DOUBLE, values, reduction);
  }

  void allreduce(std::span<std::int64_t> values, Reduction reduction) override {
    allreduce_as(MPI_INT64_T, values, reduction);
  }

  void allgather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) override {
    const Waiting waiting("MPI allgather");
    count_sent(mine.size());
    const int count = static_cast<int>(mine.size());
    MPI_Allgather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_);
  }

  std::vector<Bytes> exchange(std::vector<Bytes> outgoing) override {
    const std::vector<std::uint64_t> sizes = incoming_sizes(outgoing);
    std::vector<Bytes> incoming(size_);
    std::vector<Request> transfers;
    for (int step = 1; step < size_; ++step) {
      const int source = (rank_ + size_ - step) % size_;
      const int destination = (rank_ + step) % size_;
      incoming[source].resize(sizes[source]);
      if (sizes[source] > 0) {
        transfers.push_back(start_receive(incoming[source], source, exchange_tag));
      }
      if (!outgoing[destination].empty()) {
        transfers.push_back(start_send(outgoing[destination], destination, exchange_tag));
      }
    }
    transfers.clear();
    incoming[rank_] = std::move(outgoing[rank_]);
    return incoming;
  }

  std::unique_ptr<Communicator> split(int colour, int key) override {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(handle_, colour, key, &part);
    return std::make_unique<MpiCommunicator>(part);
  }

  std::unique_ptr<Communicator> split_by_node() override {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
    return std::make_unique<MpiCommunicator>(part);
  }

  std::unique_ptr<SharedFile> open(const std::string& path, SharedFile::Access access,
                                   const std::string& name) override {
    return open_mpi_file(*this, handle_, path, access, name);
  }

  Request start_send(std::span<const std::byte> bytes, int destination, int tag) override {
    auto transfer = std::make_unique<MpiTransfer>();
    count_sent(bytes.size());
    for_each_piece(bytes, [&](const std::byte* piece, int count) {
      MPI_Isend(piece, count, MPI_BYTE, destination, tag, handle_, transfer->add());
    });
    return transfer;
  }

  Request start_receive(std::span<std::byte> buffer, int source, int tag) override {
    auto transfer = std::make_unique<MpiTransfer>();
    for_each_piece(buffer, [&](std::byte* piece, int count) {
      MPI_Irecv(piece, count, MPI_BYTE, source, tag, handle_, transfer->add());
    });
    return transfer;
  }

  std::optional<Envelope> probe(int tag) override {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, handle_, &arrived, &status);
    if (arrived == 0) return std::nullopt;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    return Envelope{status.MPI_SOURCE, static_cast<std::size_t>(count)};
  }

 private:
  void count_sent(std::size_t bytes) const {
    if (size_ > 1) total_bytes_sent += bytes;
  }

  template <class T>
  void allreduce_as(MPI_Datatype type, std::span<T> values, Reduction reduction) {
    if (size_ == 1 || values.empty()) return;  // SimGrid would divide by the count
    const Waiting waiting("MPI allreduce");
    count_sent(values.size_bytes());
    for_each_piece(values, [&](T* piece, int count) {
      MPI_Allreduce(MPI_IN_PLACE, piece, count, type, operation_of(reduction), handle_);
    });
  }

  std::vector<std::uint64_t> incoming_sizes(const std::vector<Bytes>& outgoing) {
    const Waiting waiting("MPI alltoall");
    std::vector<std::uint64_t> mine(size_);
    std::vector<std::uint64_t> theirs(size_);
    for (int other = 0; other < size_; ++other) mine[other] = outgoing[other].size();
    MPI_Alltoall(mine.data(), 1, MPI_UINT64_T, theirs.data(), 1, MPI_UINT64_T, handle_);
    return theirs;
  }

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace

std::unique_ptr<Communicator> communicator_over(MPI_Comm handle) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  MPI_Comm_dup(handle, &duplicate);
  return std::make_unique<MpiCommunicator>(duplicate);
}

}  // namespace tercet
