#include "support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "parallel/one_rank.hpp"

namespace tercet::test {
namespace {

namespace fs = std::filesystem;

fs::path make_folder(Communicator& ranks) {
  std::string name = fs::temp_directory_path() / "tercet-test-XXXXXX";
  if (ranks.is_root() && mkdtemp(name.data()) == nullptr) throw std::runtime_error(name);
  ranks.broadcast_resizing(name);
  return name;
}

}  // namespace

ScratchFolder::ScratchFolder() : alone_(one_rank()), ranks_(*alone_), root_(make_folder(ranks_)) {}

ScratchFolder::ScratchFolder(Communicator& ranks) : ranks_(ranks), root_(make_folder(ranks_)) {}

ScratchFolder::~ScratchFolder() {
  ranks_.barrier();
  std::error_code ignored;
  if (ranks_.is_root()) fs::remove_all(root_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view content) const {
  ranks_.barrier();
  if (ranks_.is_root()) std::ofstream(path(name), std::ios::binary) << content;
  ranks_.barrier();
  return path(name);
}

std::vector<std::string> ScratchFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(root_)) found.push_back(entry.path().filename());
  std::sort(found.begin(), found.end());
  return found;
}

std::string read_file(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

std::optional<std::string> shared_data(std::string_view name) {
  const fs::path path = fs::path(TERCET_SHARED_DATA) / name;
  if (!fs::exists(path)) return std::nullopt;
  return path;
}

}  // namespace tercet::test
