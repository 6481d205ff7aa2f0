#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/primitives.h"

namespace tfdml {

using NodeId = int;

// Shaders index elements with 32 bits.
constexpr int64_t kMaxElements = INT32_MAX;

struct Node {
  Primitive primitive;
  DType dtype;
  int64_t size;
  std::vector<NodeId> operands;

  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&primitive);
  }

  template <typename... Kinds>
  bool is() const {
    return (std::holds_alternative<Kinds>(primitive) || ...);
  }

  int64_t bytes() const { return size * byte_width(dtype); }
  bool operator==(const Node&) const = default;
};

// Primitives in an order in which they can run. Nodes never change and references to them last.
class Graph {
 public:
  // Returns an equal node if there is one, and folds small constant work.
  NodeId add(Node node);

  // A new Copy of `operand`.
  NodeId add_copy(NodeId operand);

  // For the profiler, each node remembers the number of the op that first asked for it.
  void set_origin_of_new_nodes(int origin) { new_origin_ = origin; }
  int origin_of(NodeId id) const { return origins_[id]; }

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

 private:
  Node folded(Node node) const;

  std::deque<Node> nodes_;
  std::vector<int> origins_;
  int new_origin_ = 0;
  std::unordered_multimap<uint64_t, NodeId> by_hash_;
};

}  // namespace tfdml
