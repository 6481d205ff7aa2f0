#include "plugin/memory_limit.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/environment.h"
#include "base/log.h"
#include "base/text.h"

namespace tfdml {
namespace {

constexpr int64_t kMebibyte = int64_t{1} << 20U;
// TensorFlow's allocator doubles a number with each heap that it asks for, and spins for ever once
// that has overflowed. In heaps of at most 2 GiB, this much memory stays well short of it.
constexpr int64_t kMaxMebibytes = int64_t{48} * 1024;

int64_t read_limit_bytes() {
  const std::string text = environment_variable("TFDML_MEMORY_LIMIT_MB");
  const char* const last = text.data() + text.size();
  int64_t mebibytes = kMaxMebibytes;
  const auto [end, error] = std::from_chars(text.data(), last, mebibytes);
  if (!text.empty() && (error != std::errc() || end != last || mebibytes <= 0)) {
    log_line(cat("ignoring TFDML_MEMORY_LIMIT_MB, which must be a positive whole number, not \"",
                 text, "\""));
    mebibytes = kMaxMebibytes;
  }
  return std::min(mebibytes, kMaxMebibytes) * kMebibyte;
}

// TensorFlow holds back 255 MiB of less than 2 GiB, and otherwise 6% but at least 300 MiB.
int64_t free_bytes_that_leave(int64_t limit_bytes) {
  const int64_t small = limit_bytes + (255 * kMebibyte);
  if (small < 2048 * kMebibyte) {
    return small;
  }
  return std::max(limit_bytes + (300 * kMebibyte), limit_bytes * 100 / 94);
}

}  // namespace

MemoryOffer offer_memory(uint64_t budget_bytes) {
  static const int64_t limit_bytes = read_limit_bytes();
  const auto budget = static_cast<int64_t>(budget_bytes);
  return {.free_bytes = std::min(budget, free_bytes_that_leave(limit_bytes)),
          .total_bytes = std::min(budget, limit_bytes)};
}

}  // namespace tfdml
