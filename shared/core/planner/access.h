// Where one node needs another's elements, which decides whether the two can share a kernel.
#pragma once

#include <compare>

#include "graph/graph.h"

namespace tfdml {

class Access {
 public:
  // Only at the index of the element that is being made.
  static Access same_index() { return Access(0); }

  bool is_same_index() const { return row_length_ == 0; }
  // Positive if it is needed only within the same row, of this length: a reduction needs its row's
  // elements, and they need that row's result.
  int64_t row_length() const { return row_length_; }

  // The access that covers both.
  Access operator|(Access other) const;
  // How the operands of `node` are needed, if `node` is needed in this way.
  Access through(const Graph& graph, const Node& node) const;

  auto operator<=>(const Access&) const = default;

 private:
  static constexpr int64_t kAnywhere = -1;

  explicit Access(int64_t row_length) : row_length_(row_length) {}

  int64_t row_length_;
};

// The length of the rows that a node reduces whole. Otherwise 0.
int64_t reduced_row_length(const Node& node);

}  // namespace tfdml
