#include "mpi/mpi_file.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/file.hpp"
#include "mpi/pieces.hpp"
#include "parallel/agreement.hpp"

namespace tercet {
namespace {

class MpiFile final : public SharedFile {
 public:
  MpiFile(MPI_Comm handle, const std::string& path, Access access, std::string name)
      : access_(access), name_(std::move(name)) {
    const int mode = access == Access::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
    check(MPI_File_open(handle, path.c_str(), mode, MPI_INFO_NULL, &file_));
  }
  ~MpiFile() override {
    if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
  }

  void read_at(std::uint64_t offset, std::span<std::byte> buffer) override {
    for_each_piece(buffer, [&](std::byte* piece, int count) {
      MPI_Status status;
      check(MPI_File_read_at(file_, offset, piece, count, MPI_BYTE, &status));
      offset += count;
      if (bytes_moved(status) != count) {
        throw InputError("{}: cut short: it ends before byte {}", name_, offset);
      }
    });
  }

  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) override {
    for_each_piece(bytes, [&](const std::byte* piece, int count) {
      MPI_Status status;
      check(MPI_File_write_at(file_, offset, piece, count, MPI_BYTE, &status));
      offset += count;
      if (bytes_moved(status) != count) throw RunError("{}: cannot write: disk full", name_);
    });
  }

  void close() override { check(MPI_File_close(&file_)); }

 private:
  static int bytes_moved(const MPI_Status& status) {
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    return count;
  }

  void check(int result) const {
    if (result == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> cause{};
    int length = 0;
    MPI_Error_string(result, cause.data(), &length);
    std::ranges::replace(cause, '\n', ' ');  // MPICH gives the cause on a line of its own
    throw RunError("{}: cannot {}: {}", name_, access_ == Access::read ? "read" : "write",
                   cause.data());
  }

  Access access_;
  std::string name_;
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace

std::unique_ptr<SharedFile> open_mpi_file(Communicator& ranks, MPI_Comm handle,
                                          const std::string& path, SharedFile::Access access,
                                          const std::string& name) {
  // MPI_File_open can hang when only some ranks can open the file.
  agreed(ranks, [&] {
    access == SharedFile::Access::read ? File::open_to_read(path) : File::open_to_write(path, name);
  });
  return std::make_unique<MpiFile>(handle, path, access, name);
}

}  // namespace tercet
