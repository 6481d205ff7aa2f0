#include "graph/layout.h"

#include <optional>

namespace tfdml {
namespace {

// Drops axes of size one and joins neighbours that step evenly, so that equal views compare equal.
View merged(const View& view) {
  View result{.offset = view.offset};
  for (size_t axis = 0; axis < view.sizes.size(); ++axis) {
    const int64_t size = view.sizes[axis];
    const int64_t stride = view.strides[axis];
    if (size == 1) {
      continue;
    }
    if (!result.sizes.empty() && result.strides.back() == size * stride) {
      result.sizes.back() *= size;
      result.strides.back() = stride;
    } else {
      result.sizes.push_back(size);
      result.strides.push_back(stride);
    }
  }
  return result;
}

// Possible when each axis of `shape` lies within one axis of the merged view.
std::optional<View> with_shape(const View& view, const Shape& shape) {
  View result{shape, std::vector<int64_t>(shape.size(), 0), view.offset};
  size_t next = view.sizes.size();
  int64_t remaining = 1;
  int64_t stride = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) {
      continue;
    }
    if (remaining == 1) {
      --next;
      remaining = view.sizes[next];
      stride = view.strides[next];
    }
    if (remaining % shape[axis] != 0) {
      return std::nullopt;
    }
    result.strides[axis] = stride;
    stride *= shape[axis];
    remaining /= shape[axis];
  }
  return result;
}

}  // namespace

Layout layout_of(const Value& x) {
  if (x.size() == 0) {
    return {x.id(), {x.shape(), std::vector<int64_t>(x.rank(), 0), 0}};
  }
  if (const auto* view = x.node().as<View>()) {
    if (std::optional<View> reshaped = with_shape(*view, x.shape())) {
      return {x.node().operands[0], *reshaped};
    }
  }
  const View dense{{x.size()}, {1}, 0};
  return {x.id(), with_shape(dense, x.shape()).value_or(dense)};
}

Value value_of(Graph& graph, const Layout& layout) {
  const Node& source = graph[layout.source];
  const Shape& shape = layout.view.sizes;
  const int64_t size = element_count(shape);
  const View view = merged(layout.view);
  const bool dense = view.sizes.empty() || (view.sizes.size() == 1 && view.strides[0] == 1);
  if (dense && view.offset == 0 && size == source.size) {
    return {graph, layout.source, shape};
  }
  return {graph, graph.add({view, source.dtype, size, {layout.source}}), shape};
}

}  // namespace tfdml
