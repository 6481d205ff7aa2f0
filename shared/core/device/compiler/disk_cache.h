#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tfdml {

// A 128-bit hash, as 32 hexadecimal digits.
std::string hash_text(std::string_view text);

// The same for a file's contents. Throws Error (unavailable) if the file cannot be read.
std::string hash_file(const std::filesystem::path& path);

// Where one kind of entry goes: a folder of its own, so that trimming never meets the user's files.
std::filesystem::path cache_directory(const char* kind);

// Compiled shaders or verdicts, one to a file, shared by the user's threads and processes. A
// damaged entry, a full disk or a folder that others can write to only causes misses.
class DiskCache {
 public:
  // An empty `directory` turns the cache off.
  DiskCache(std::filesystem::path directory, uint64_t max_bytes);

  // A key is a result of hash_text.
  std::optional<std::vector<std::byte>> load(const std::string& key) const;
  void store(const std::string& key, std::span<const std::byte> code);

 private:
  std::filesystem::path entry_path(const std::string& key) const;
  void remove_least_recently_used() const;

  std::filesystem::path directory_;
  bool usable_;
  uint64_t max_bytes_;
  // Listing the folder is slow, so it is trimmed to leave this much room, and then left alone
  // until the room has been used.
  uint64_t slack_bytes_;
  std::atomic<uint64_t> bytes_since_trim_;
};

}  // namespace tfdml
