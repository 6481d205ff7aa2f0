#include "device/compiler/disk_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>
#include <utility>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "device/os.h"

namespace tfdml {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".shader";
constexpr size_t kHashDigits = 32;

std::string to_digits(XXH128_hash_t hash) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  XXH128_canonical_t bytes;
  XXH128_canonicalFromHash(&bytes, hash);
  std::string text;
  for (const unsigned char byte : bytes.digest) {
    text += kDigits[byte / 16];
    text += kDigits[byte % 16];
  }
  return text;
}

// An entry is this checksum and then the code. It covers the key, so a misplaced entry fails too.
std::string checksum(const std::string& key, std::string_view code) {
  return hash_text(cat(key, code));
}

}  // namespace

fs::path cache_directory(const char* kind) {
  const fs::path chosen = environment_variable("TFDML_CACHE_DIR");
  if (!chosen.empty()) {
    std::error_code ignored;
    return fs::absolute(chosen / kind, ignored);
  }
  const fs::path standard = os::user_cache_directory();
  return standard.empty() ? standard : standard / "tfdml" / kind;
}

std::string hash_text(std::string_view text) {
  return to_digits(XXH3_128bits(text.data(), text.size()));
}

std::string hash_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::vector<char> chunk(size_t{1} << 18);
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    XXH3_128bits_update(&state, chunk.data(), static_cast<size_t>(file.gcount()));
  }
  if (!file.eof()) {
    fail(ErrorCode::unavailable, "cannot read ", path.string());
  }
  return to_digits(XXH3_128bits_digest(&state));
}

DiskCache::DiskCache(fs::path directory, uint64_t max_bytes)
    : directory_(std::move(directory)),
      usable_(!directory_.empty() && os::make_private_directory(directory_)),
      max_bytes_(max_bytes),
      slack_bytes_(max_bytes / 8),
      bytes_since_trim_(slack_bytes_) {
  const bool chosen = !environment_variable("TFDML_CACHE_DIR").empty();
  if (!usable_ && (chosen || logging("debug"))) {
    log_line(cat("nothing is cached in \"", directory_.string(),
                 "\": it cannot be created, or other users can write to it. TFDML_CACHE_DIR "
                 "chooses the folder."));
  }
}

std::optional<std::vector<std::byte>> DiskCache::load(const std::string& key) const {
  if (!usable_) {
    return std::nullopt;
  }
  const fs::path path = entry_path(key);
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  if (entry.size() < kHashDigits) {
    return std::nullopt;
  }
  const std::string_view code = entry.substr(kHashDigits);
  if (!entry.starts_with(checksum(key, code))) {
    return std::nullopt;
  }
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  const std::span bytes = std::as_bytes(std::span(code));
  return std::vector<std::byte>(bytes.begin(), bytes.end());
}

void DiskCache::store(const std::string& key, std::span<const std::byte> code) {
  if (!usable_) {
    return;
  }
  // Written under another name first, so that no reader sees half an entry.
  static std::atomic<uint64_t> drafts = 0;
  const fs::path draft = entry_path(cat(key, ".", os::process_id(), ".", drafts++));
  const std::string_view text(reinterpret_cast<const char*>(code.data()), code.size());
  std::ofstream file(draft, std::ios::binary);
  file << checksum(key, text) << text;
  file.close();
  std::error_code ignored;
  if (file) {
    fs::rename(draft, entry_path(key), ignored);
  }
  fs::remove(draft, ignored);

  if ((bytes_since_trim_ += kHashDigits + code.size()) > slack_bytes_) {
    bytes_since_trim_ = 0;
    remove_least_recently_used();
  }
}

fs::path DiskCache::entry_path(const std::string& key) const {
  return directory_ / cat(key, kExtension);
}

void DiskCache::remove_least_recently_used() const {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    uint64_t bytes;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(directory_, error), end; file != end; file.increment(error)) {
    const uint64_t bytes = file->file_size(error);
    // Another process may have removed the file since it was listed.
    if (!error && file->path().extension() == kExtension) {
      entries.push_back({file->path(), file->last_write_time(error), bytes});
    }
  }

  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t total_bytes = 0;
  for (const Entry& entry : entries) {
    total_bytes += entry.bytes;
    if (total_bytes > max_bytes_ - slack_bytes_) {
      fs::remove(entry.path, error);
    }
  }
}

}  // namespace tfdml
