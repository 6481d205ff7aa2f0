#pragma once

#include <cstddef>
#include <vector>

#include "device/device.h"
#include "graph/graph.h"
#include "planner/fuse.h"
#include "runtime/program.h"

namespace tfdml {

// A program and the memory that it needs. Its slots are the caller's, then one for `constants`,
// then one for each chunk of temporaries.
struct Plan {
  Program program;
  std::vector<std::byte> constants;
  std::vector<int64_t> chunk_bytes;
  std::vector<bool> slot_is_read;  // For the caller's slots.
};

struct PlanLimits {
  int64_t heap_bytes;
  double submit_cost;                 // Also the most for one dispatch.
  bool separate_temporaries = false;  // Each fills a chunk, so that guards can surround it.
};

PlanLimits plan_limits(const Adapter& adapter, const DeviceLimits& device);

Plan make_plan(Graph& graph, const std::vector<Result>& results, int slot_count,
               const PlanLimits& limits);

}  // namespace tfdml
