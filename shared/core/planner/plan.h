#pragma once

#include <cstddef>
#include <vector>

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

Plan make_plan(Graph& graph, const std::vector<Result>& results, int slot_count,
               int64_t max_heap_bytes);

}  // namespace tfdml
