#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "core/file.hpp"

namespace tercet {

/// Random, so that a dying run's last writes cannot land in a file of the run that replaces it.
std::uint64_t new_stamp();

/// The files of a checkpoint within a folder that may hold others.
class CheckpointFolder {
 public:
  explicit CheckpointFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::string name() const { return path_; }
  std::string manifest_path() const;
  std::string journal_path(int number) const;
  std::string slot_path(int number) const;
  /// `stamp` tells one save's files from another's.
  std::string blocks_path(std::uint64_t stamp, int rank) const;

  /// Creates the folder if need be, and keeps other runs out for as long as this object lives.
  void claim();
  /// Throws unless this process sees the folder that was claimed.
  void require_visible() const;

  /// Opens a file to read and write, creating it if need be.
  static File open(const std::string& path);
  /// Returns once the file and its name would outlast a power failure.
  void make_durable(const File& file) const;
  /// In one step, and durably. Any thread of any rank may call it.
  void replace(const std::string& path, std::span<const std::byte> bytes) const;

  /// Deletes the block files of all saves but the one with this stamp.
  void remove_blocks_except(std::optional<std::uint64_t> stamp) const;
  /// Deletes what dead runs left half written and, with `slots_too`, their slots.
  void remove_leftovers(bool slots_too) const;
  void remove_all();

 private:
  std::string own_path(const std::string& ending) const;
  void sync_names() const;
  template <class Predicate>
  void remove_own_if(Predicate has_unwanted_ending) const;

  std::filesystem::path path_;
  std::optional<File> lock_;
};

}  // namespace tercet
