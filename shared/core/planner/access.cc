#include "planner/access.h"

#include "kernels/row_kernel.h"

namespace tfdml {

Access Access::of_operands(const Graph& graph, const Node& node) {
  if (node.is<Elementwise, Copy>()) {
    return same_index();
  }
  if (const auto* view = node.as<View>()) {
    const int64_t rows = graph[node.operands[0]].size;
    const int64_t length = repeated_row_length(*view, rows);
    return length > 0 ? Access(rows, length) : anywhere();
  }
  const auto* reduce = node.as<Reduce>();
  const bool whole_rows = reduce != nullptr && reduce->lines.inner == 1 && reduce->splits == 1;
  return whole_rows ? Access(node.size, reduce->lines.length) : anywhere();
}

Access Access::operator|(Access other) const {
  if (is_same_index() || other.is_same_index()) {
    return is_same_index() ? other : *this;
  }
  return *this == other ? other : anywhere();
}

}  // namespace tfdml
