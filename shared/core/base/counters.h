#pragma once

#include <atomic>
#include <cstdint>

namespace tfdml {

// Process-wide totals behind tfdml.stats().
struct Counters {
  std::atomic<uint64_t> dispatches = 0;
  std::atomic<uint64_t> submits = 0;
  std::atomic<uint64_t> shader_compiles = 0;  // Runs of DXC; a hit in the disk cache is none.
  std::atomic<uint64_t> clusters_run = 0;     // An eager op is a cluster of one.
  std::atomic<uint64_t> plans_built = 0;
  std::atomic<uint64_t> replays = 0;
  std::atomic<uint64_t> directml_dispatches = 0;  // Also counted in `dispatches`.
};

inline Counters& counters() {
  static Counters totals;
  return totals;
}

}  // namespace tfdml
