// Where one node needs another's elements, which decides whether the two can share a kernel.
#pragma once

#include <compare>

#include "graph/graph.h"

namespace tfdml {

class Access {
 public:
  // Only at the index of the element that is being made.
  static Access same_index() { return {0, 0}; }
  // How a node needs its own operands.
  static Access of_operands(const Graph& graph, const Node& node);

  bool is_same_index() const { return row_length_ == 0; }
  // Positive if it is needed only within the same row, of this length: a reduction needs its row's
  // elements, and they need that row's result.
  int64_t row_length() const { return row_length_; }

  // The access that covers both, or one after the other.
  Access operator|(Access other) const;

  auto operator<=>(const Access&) const = default;

 private:
  static Access anywhere() { return {0, -1}; }

  Access(int64_t rows, int64_t row_length) : rows_(rows), row_length_(row_length) {}

  int64_t rows_;
  int64_t row_length_;
};

}  // namespace tfdml
