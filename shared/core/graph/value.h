#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace tfdml {

using Shape = std::vector<int64_t>;
using Axes = std::vector<int64_t>;

// Throws for a negative dimension or a product that overflows.
int64_t element_count(const Shape& shape);

// The shape seen as [outer, length, inner] around `axis`.
Lines lines_along(const Shape& shape, int64_t axis);

// A tensor under construction: a node of a graph, and a row-major shape for its elements. All
// functions on values accept empty tensors.
class Value {
 public:
  Value(Graph& graph, NodeId id, Shape shape);

  Graph& graph() const { return *graph_; }
  NodeId id() const { return id_; }
  const Node& node() const { return (*graph_)[id_]; }
  DType dtype() const { return node().dtype; }
  const Shape& shape() const { return shape_; }
  int64_t rank() const { return static_cast<int64_t>(shape_.size()); }
  int64_t size() const { return node().size; }
  // A negative axis counts from the end.
  int64_t dim(int64_t axis) const { return shape_.at(axis < 0 ? axis + rank() : axis); }

 private:
  Graph* graph_;
  NodeId id_;
  Shape shape_;
};

// Adds a node as it is given. The functions of the other headers simplify first.
Value make_value(Graph& graph, Primitive primitive, DType dtype, const Shape& shape,
                 const std::vector<Value>& operands = {});

Value full(Graph& graph, double value, DType dtype, const Shape& shape = {});
Value splat(Graph& graph, Scalar value, DType dtype, const Shape& shape = {});
Value full_like(const Value& like, double value);
// A constant with the dtype of `like` and no dimensions.
Value scalar_like(const Value& like, double value);
Value literal(Graph& graph, std::vector<Scalar> values, DType dtype, const Shape& shape);
// A constant vector, such as a shape.
Value integers(Graph& graph, const std::vector<int64_t>& values, DType dtype);
// The int32 vector 0, 1, ... count - 1.
Value iota(Graph& graph, int64_t count);

}  // namespace tfdml
