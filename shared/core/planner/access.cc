#include "planner/access.h"

#include "kernels/row_kernel.h"

namespace tfdml {

Access Access::operator|(Access other) const {
  if (is_same_index() || other.is_same_index()) {
    return is_same_index() ? other : *this;
  }
  return *this == other ? other : Access(kAnywhere);
}

Access Access::through(const Graph& graph, const Node& node) const {
  if (node.is<Elementwise, Copy>()) {
    return *this;
  }
  const auto* view = node.as<View>();
  const int64_t length = view != nullptr ? repeated_row_length(*view, graph[node.operands[0]].size)
                                         : reduced_row_length(node);
  return *this | Access(length > 0 ? length : kAnywhere);
}

int64_t reduced_row_length(const Node& node) {
  const auto* reduce = node.as<Reduce>();
  const bool whole_rows = reduce != nullptr && reduce->lines.inner == 1 && reduce->splits == 1;
  return whole_rows ? reduce->lines.length : 0;
}

}  // namespace tfdml
