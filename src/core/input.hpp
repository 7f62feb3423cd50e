#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/deadline.hpp"
#include "core/file.hpp"

namespace tercet {

/// The bytes of a file or pipe ("-" is standard input). Gzip, bzip2, xz and zstd are recognised by
/// content and decompressed; damage, including a missing end, is an InputError.
class InputStream {
 public:
  explicit InputStream(const std::string& path) : InputStream(File::open_to_read(path)) {}
  explicit InputStream(File file);
  InputStream(InputStream&&) noexcept;
  InputStream& operator=(InputStream&&) noexcept;
  ~InputStream();

  /// Fills `buffer` unless the input ends first; returns the bytes read.
  std::size_t read(std::span<char> buffer);

  const File& file() const;
  const std::string& name() const { return file().name(); }
  bool is_compressed() const;
  /// Bytes taken from the file itself, for progress against file().size().
  std::uint64_t consumed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A whole text file, less any byte-order mark: mapped if plain, else decompressed into memory.
class FileText {
 public:
  /// Decompression throws Stopped once the deadline has passed.
  explicit FileText(const std::string& path, const Deadline& deadline = {});
  FileText(const FileText&) = delete;
  FileText& operator=(const FileText&) = delete;

  std::string_view text() const { return text_; }
  const std::string& name() const { return name_; }

 private:
  std::string name_;
  Mapping mapping_;
  std::string buffer_;
  std::string_view text_;
};

/// Drops a UTF-8 byte-order mark from the start of a file's text, and refuses UTF-16.
std::string_view without_byte_order_mark(std::string_view start, const std::string& name);

}  // namespace tercet
