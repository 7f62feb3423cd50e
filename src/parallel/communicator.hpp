#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace tercet {

using Bytes = std::vector<std::byte>;

enum class Reduction { sum, min, max };

/// A transfer under way. Its buffer must stay as it is until it is done; destruction waits for it.
class Transfer {
 public:
  virtual ~Transfer() = default;
  /// Advances the transfer without blocking.
  virtual bool done() = 0;
  virtual void wait() = 0;
};
using Request = std::unique_ptr<Transfer>;

/// One file that all ranks have open; each reads or writes its own ranges. Opening, close() and
/// destruction are collective.
class SharedFile {
 public:
  enum class Access { read, write };
  virtual ~SharedFile() = default;
  virtual void read_at(std::uint64_t offset, std::span<std::byte> buffer) = 0;
  virtual void write_at(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  virtual void close() = 0;
};

struct Envelope {
  int source;
  std::size_t bytes;
};

/// What this process has spent on other ranks, over all its communicators.
struct Traffic {
  std::uint64_t bytes_sent = 0;
  double seconds_waiting = 0;
};

/// A group of ranks. Only the main thread may call it. Every rank makes the collective calls in the
/// same order. Buffers may have any size; messages between two ranks with one tag keep their order.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  bool is_root() const { return rank() == 0; }
  virtual Traffic traffic() const = 0;

  // Collectives.

  virtual void barrier() = 0;
  virtual Request start_barrier() = 0;
  virtual void broadcast_bytes(std::span<std::byte> buffer, int root) = 0;
  virtual Request start_broadcast(std::span<std::byte> buffer, int root) = 0;
  /// In place. Sums of doubles may round differently on different ranks.
  virtual void allreduce(std::span<double> values, Reduction reduction) = 0;
  virtual void allreduce(std::span<std::int64_t> values, Reduction reduction) = 0;
  /// Every rank gives as many bytes, under 2 GiB; `all` receives them in rank order.
  virtual void allgather_bytes(std::span<const std::byte> mine, std::span<std::byte> all) = 0;
  /// Sends outgoing[r] to rank r; returns what each rank sent to this one.
  virtual std::vector<Bytes> exchange(std::vector<Bytes> outgoing) = 0;
  /// The ranks that give the same `colour` (at least 0), ordered by `key`.
  virtual std::unique_ptr<Communicator> split(int colour, int key) = 0;
  /// The ranks that share this one's memory.
  virtual std::unique_ptr<Communicator> split_by_node() = 0;
  /// The file must exist. Messages call it `name`.
  virtual std::unique_ptr<SharedFile> open(const std::string& path, SharedFile::Access access,
                                           const std::string& name) = 0;

  // Messages between two different ranks. Tags run from 0 to 30000; sizes must match.

  virtual Request start_send(std::span<const std::byte> bytes, int destination, int tag) = 0;
  virtual Request start_receive(std::span<std::byte> buffer, int source, int tag) = 0;
  /// A message under 1 GiB with this tag that has arrived and was not yet received.
  virtual std::optional<Envelope> probe(int tag) = 0;

  // Typed forms.

  template <class T>
  void send(std::span<T> values, int destination, int tag) {
    start_send(std::as_bytes(values), destination, tag)->wait();
  }

  template <class T>
  void receive(std::span<T> values, int source, int tag) {
    start_receive(std::as_writable_bytes(values), source, tag)->wait();
  }

  /// Sends to one rank while receiving a message of any size from another, which does the same.
  Bytes send_and_receive(const Bytes& outgoing, int destination, int source) {
    constexpr int tag = 31000;
    const std::size_t sent_size = outgoing.size();
    const Request size_sent = start_send(std::as_bytes(std::span(&sent_size, 1)), destination, tag);
    const Request sent = start_send(outgoing, destination, tag);
    std::size_t size = 0;
    receive(std::span(&size, 1), source, tag);
    Bytes incoming(size);
    receive(std::span(incoming), source, tag);
    return incoming;
  }

  template <class T>
  void broadcast(std::span<T> values, int root = 0) {
    static_assert(std::is_trivially_copyable_v<T>);
    broadcast_bytes(std::as_writable_bytes(values), root);
  }

  template <class T>
  T broadcast_value(T value, int root = 0) {
    broadcast(std::span(&value, 1), root);
    return value;
  }

  /// For a vector or string whose size only `root` knows.
  template <class Container>
  void broadcast_resizing(Container& values, int root = 0) {
    values.resize(broadcast_value(values.size(), root));
    broadcast(std::span(values), root);
  }

  template <class T>
  T allreduce_value(T value, Reduction reduction) {
    std::conditional_t<std::is_integral_v<T>, std::int64_t, double> wide = value;
    allreduce(std::span(&wide, 1), reduction);
    return static_cast<T>(wide);
  }

  bool any(bool mine) { return allreduce_value(mine, Reduction::max); }

  template <class T>
  std::vector<T> allgather(std::span<const T> mine) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(mine.size() * size());
    allgather_bytes(std::as_bytes(mine), std::as_writable_bytes(std::span(all)));
    return all;
  }

  template <class T>
  std::vector<T> allgather_value(const T& mine) {
    return allgather(std::span(&mine, 1));
  }

  /// Every rank's vector or string, of any size, on `root`; nothing elsewhere.
  template <class Container>
  std::vector<Container> gather(const Container& mine, int root = 0) {
    std::vector<Bytes> outgoing(size());
    const auto bytes = std::as_bytes(std::span(mine));
    outgoing[root].assign(bytes.begin(), bytes.end());
    const std::vector<Bytes> incoming = exchange(std::move(outgoing));
    std::vector<Container> all;
    if (rank() != root) return all;
    for (const Bytes& part : incoming) {
      using T = typename Container::value_type;
      const T* first = reinterpret_cast<const T*>(part.data());
      all.emplace_back(first, first + part.size() / sizeof(T));
    }
    return all;
  }
};

}  // namespace tercet
