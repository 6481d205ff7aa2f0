#include "graph/value.h"

#include <algorithm>

#include "base/error.h"

namespace tfdml {

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t dim : shape) {
    require(dim >= 0, "shape ", shape, " has a negative dimension");
    require(dim == 0 || count <= INT64_MAX / dim, "shape ", shape, " has too many elements");
    count *= dim;
  }
  return count;
}

Lines lines_along(const Shape& shape, int64_t axis) {
  return {.outer = element_count({shape.begin(), shape.begin() + axis}),
          .length = shape.at(axis),
          .inner = element_count({shape.begin() + axis + 1, shape.end()})};
}

Value::Value(Graph& graph, NodeId id, Shape shape)
    : graph_(&graph), id_(id), shape_(std::move(shape)) {
  require(element_count(shape_) == size(), "a tensor of ", size(), " elements cannot have shape ",
          shape_);
}

Value make_value(Graph& graph, Primitive primitive, DType dtype, const Shape& shape,
                 const std::vector<Value>& operands) {
  Node node{std::move(primitive), dtype, element_count(shape), {}};
  for (const Value& operand : operands) {
    node.operands.push_back(operand.id());
  }
  return {graph, graph.add(std::move(node)), shape};
}

Value full(Graph& graph, double value, DType dtype, const Shape& shape) {
  return splat(graph, scalar_from_float(value, dtype), dtype, shape);
}

Value splat(Graph& graph, Scalar value, DType dtype, const Shape& shape) {
  return make_value(graph, Splat{value}, dtype, shape);
}

Value full_like(const Value& like, double value) {
  return full(like.graph(), value, like.dtype(), like.shape());
}

Value scalar_like(const Value& like, double value) {
  return full(like.graph(), value, like.dtype());
}

Value literal(Graph& graph, std::vector<Scalar> values, DType dtype, const Shape& shape) {
  expect(std::ssize(values) == element_count(shape), "a literal does not fill shape ", shape);
  return make_value(graph, Literal{std::move(values)}, dtype, shape);
}

Value integers(Graph& graph, const std::vector<int64_t>& values, DType dtype) {
  std::vector<Scalar> scalars;
  scalars.reserve(values.size());
  for (const int64_t value : values) {
    scalars.push_back(scalar_from_integer(value, dtype));
  }
  return literal(graph, std::move(scalars), dtype, {std::ssize(values)});
}

Value iota(Graph& graph, int64_t count) {
  if (count == 1) {
    return full(graph, 0, DType::int32, {1});
  }
  return make_value(graph, Iota{}, DType::int32, {count});
}

}  // namespace tfdml
