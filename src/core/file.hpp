#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace tercet {

/// An open file descriptor whose failures become errors that carry the file's name.
class File {
 public:
  /// "-" is standard input.
  static File open_to_read(const std::string& path);
  /// Opens a file that exists, without truncating it; messages call it `name`.
  static File open_to_write(const std::string& path, const std::string& name);

  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  bool is_regular() const;
  /// 0 for pipes and devices.
  std::uint64_t size() const;

  /// Fills `buffer` unless the file ends first; returns the bytes read.
  std::size_t read(std::span<char> buffer);
  /// Throws if the file ends before `buffer` is full.
  void read_at(std::uint64_t offset, std::span<std::byte> buffer) const;
  void write(std::span<const std::byte> bytes);
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes);
  /// Reports the write errors that network file systems defer until now.
  void close();

 private:
  int descriptor_;
  std::string name_;
};

/// A read-only view of part of a file, paged in on demand.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const File& file, std::uint64_t offset, std::size_t size);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::span<const std::byte> bytes() const { return pages_.subspan(skipped_); }

 private:
  std::span<std::byte> pages_;
  std::size_t skipped_ = 0;  // from the page boundary to the requested offset
};

}  // namespace tercet
