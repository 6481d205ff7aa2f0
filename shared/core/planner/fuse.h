#pragma once

#include <vector>

#include "graph/graph.h"
#include "planner/materialize.h"

namespace tfdml {

// A node that the caller wants in one of its slots.
struct Result {
  NodeId node;
  int slot;
  bool in_place = false;  // The slot is an input too: a variable.
};

// The roots that one kernel computes.
struct Group {
  int level = 0;  // Groups of one level are independent of each other.
  std::vector<NodeId> anchors;
  std::vector<NodeId> stores;
  std::vector<NodeId> reads;
  int64_t row_length = 0;  // Positive if its members need each other anywhere in rows this long.
};

struct Schedule {
  std::vector<Group> groups;  // By level.
  std::vector<Role> roles;    // An input that is a root is copied before its slot is overwritten.
  std::vector<int> group_of;  // For roots.
};

// Every result must be a node of its own that may be a root.
Schedule fuse(const Graph& graph, const std::vector<Result>& results);

}  // namespace tfdml
