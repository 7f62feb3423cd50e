#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parallel/communicator.hpp"

namespace tercet::test {

/// A fresh folder that is deleted with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  /// Collective, as are write() and destruction: one folder that all of `ranks` see.
  explicit ScratchFolder(Communicator& ranks);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(std::string_view name) const { return root_ / name; }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  /// The names in the folder, sorted.
  std::vector<std::string> names() const;

 private:
  std::unique_ptr<Communicator> alone_;
  Communicator& ranks_;
  std::filesystem::path root_;
};

std::string read_file(const std::string& path);

/// A path below ../shared/data, or nothing where that is absent and the test should skip.
std::optional<std::string> shared_data(std::string_view name);

}  // namespace tercet::test
