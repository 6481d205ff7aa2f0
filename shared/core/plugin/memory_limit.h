#pragma once

#include <cstdint>

namespace tfdml {

// What TensorFlow is told of an adapter's memory. It derives its allocator's limit from this.
struct MemoryOffer {
  int64_t free_bytes;
  int64_t total_bytes;
};

// Follows TFDML_MEMORY_LIMIT_MB.
MemoryOffer offer_memory(uint64_t budget_bytes);

}  // namespace tfdml
