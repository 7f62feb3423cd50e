#include "core/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "core/error.hpp"

namespace tercet {
namespace {

struct stat status_of(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return status;
}

/// Calls transfer(bytes done) until `size` bytes have moved or it returns 0; -1 on failure.
template <class Transfer>
std::ptrdiff_t transfer_all(std::size_t size, Transfer transfer) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t moved = transfer(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) return -1;
    if (moved > 0) done += moved;
  }
  return static_cast<std::ptrdiff_t>(done);
}

InputError read_failure(const std::string& name) {
  return InputError("{}: cannot read: {}", name, std::strerror(errno));
}

RunError write_failure(const std::string& name) {
  return RunError("{}: cannot write: {}", name, std::strerror(errno));
}

}  // namespace

File File::open_to_read(const std::string& path) {
  if (path == "-") return {dup(STDIN_FILENO), "standard input"};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw read_failure(path);
  return {descriptor, path};
}

File File::open_to_write(const std::string& path, const std::string& name) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw InputError("{}: cannot write: {}", name, std::strerror(errno));
  return {descriptor, name};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::is_regular() const { return S_ISREG(status_of(descriptor_).st_mode); }

std::uint64_t File::size() const { return is_regular() ? status_of(descriptor_).st_size : 0; }

std::size_t File::read(std::span<char> buffer) {
  const auto count = transfer_all(buffer.size(), [&](std::size_t done) {
    return ::read(descriptor_, buffer.data() + done, buffer.size() - done);
  });
  if (count < 0) throw read_failure(name_);
  return count;
}

void File::read_at(std::uint64_t offset, std::span<std::byte> buffer) const {
  const auto count = transfer_all(buffer.size(), [&](std::size_t done) {
    return pread(descriptor_, buffer.data() + done, buffer.size() - done, offset + done);
  });
  if (count < 0) throw read_failure(name_);
  if (count < std::ssize(buffer)) {
    throw InputError("{}: cut short: it ends before byte {}", name_, offset + buffer.size());
  }
}

void File::write(std::span<const std::byte> bytes) {
  const auto count = transfer_all(bytes.size(), [&](std::size_t done) {
    return ::write(descriptor_, bytes.data() + done, bytes.size() - done);
  });
  if (count != std::ssize(bytes)) throw write_failure(name_);
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  const auto count = transfer_all(bytes.size(), [&](std::size_t done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
  });
  if (count != std::ssize(bytes)) throw write_failure(name_);
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw write_failure(name_);
}

Mapping::Mapping(const File& file, std::uint64_t offset, std::size_t size) {
  if (size == 0) return;
  skipped_ = offset % sysconf(_SC_PAGESIZE);
  void* start =
      mmap(nullptr, size + skipped_, PROT_READ, MAP_SHARED, file.descriptor(), offset - skipped_);
  if (start == MAP_FAILED) throw RunError("{}: cannot map: {}", file.name(), std::strerror(errno));
  pages_ = {static_cast<std::byte*>(start), size + skipped_};
}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(pages_, other.pages_);
  std::swap(skipped_, other.skipped_);
  return *this;
}

Mapping::~Mapping() {
  if (!pages_.empty()) munmap(pages_.data(), pages_.size());
}

}  // namespace tercet
