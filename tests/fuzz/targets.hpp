#pragma once

// What the fuzzer and the replay of its findings both run. A target hands any bytes to a reader,
// which must refuse them with an Error or return something that keeps its promises.

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/file.hpp"

namespace tercet::fuzz {

void read_sequences(std::string_view bytes);
void read_database(std::string_view bytes);
void read_matrix(std::string_view bytes);
void read_model(std::string_view bytes);
void read_basis(std::string_view bytes);
void read_compressed(std::string_view bytes);
void read_checkpoint(std::string_view bytes);

struct Target {
  std::string_view name;  // and that of its folder of samples
  void (*read)(std::string_view bytes);
};

/// Formats that are told apart by content share a reader, and differ in the samples they start
/// from.
inline constexpr auto targets = std::to_array<Target>({{"sequences", read_sequences},
                                                       {"database", read_database},
                                                       {"matrix_market", read_matrix},
                                                       {"npy", read_matrix},
                                                       {"table", read_matrix},
                                                       {"mps", read_model},
                                                       {"lp", read_model},
                                                       {"basis", read_basis},
                                                       {"compressed", read_compressed},
                                                       {"checkpoint", read_checkpoint}});

/// A file that lives in memory, for readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);
  const std::string& path() const { return file_.name(); }

 private:
  File file_;
};

/// Throws std::logic_error, which no reader catches, if a promise is broken.
void require(bool kept, const char* promise);

/// Runs `read`. If it fails, the message must name the file and be free of control characters.
void allowing_refusal(const std::string& name, const std::function<void()>& read);

}  // namespace tercet::fuzz
