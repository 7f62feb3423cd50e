#include "fuzz/targets.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <stdexcept>

#include "core/input.hpp"

namespace tercet::fuzz {
namespace {

File file_in_memory() {
  const int descriptor = memfd_create("sample", 0);
  return {descriptor, "/proc/self/fd/" + std::to_string(descriptor)};
}

}  // namespace

MemoryFile::MemoryFile(std::string_view bytes) : file_(file_in_memory()) {
  file_.write(std::as_bytes(std::span(bytes)));
}

void require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(std::string("broken promise: ") + promise);
}

void allowing_refusal(const std::string& name, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(error.code() == ExitCode::bad_input, "a bad file is bad input");
    require(message.starts_with(name), "a refusal names the file");
    require(std::ranges::none_of(message, [](unsigned char c) { return c < ' '; }),
            "a refusal is one line of text");
  }
}

void read_compressed(std::string_view bytes) {
  const MemoryFile file(bytes);
  allowing_refusal(file.path(), [&] {
    InputStream stream(file.path());
    std::string text(1 << 18, '\0');
    text.resize(stream.read(text));
    require(stream.is_compressed() || bytes.starts_with(text), "a plain file is read as it is");
  });
}

}  // namespace tercet::fuzz
