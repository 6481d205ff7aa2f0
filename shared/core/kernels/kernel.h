#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace tfdml {

// Nodes that one kernel computes together. They all have the same number of elements, or in a row
// kernel either that of its reductions or that of their operands.
struct Fusion {
  // At most one primitive with a kernel of its own, or several reductions over the same lines.
  std::vector<NodeId> anchors;
  std::vector<NodeId> stores;
  // Whether the kernel loads a node from memory, and does not compute it.
  std::function<bool(NodeId)> loads;
  int64_t row_length = 0;  // Positive for a row kernel.
};

// Two parameter words that must receive the address of a node's elements.
struct BufferUse {
  uint32_t word;
  NodeId node;
  bool original;  // An input's own memory, even if the plan has taken a snapshot of it.
};

// GPUs do about ten multiply-adds in the time that they move one byte.
constexpr double kMultiplyAddsPerByte = 10;

struct Kernel {
  std::string source;
  // Word 0 is left for the place of the kernel's group 0 within its dispatch.
  std::vector<uint32_t> parameters = {0};
  std::vector<BufferUse> buffers;
  bool in_place = true;  // It may overwrite what it reads.
  int64_t groups = 0;
  double cost = 0;
  std::string label;
  std::vector<int> origins;
};

// Whether a node needs a kernel of its own, and cannot be computed element by element in another.
bool is_anchor(const Node& node);

Kernel generate_kernel(const Graph& graph, const Fusion& fusion);

}  // namespace tfdml
