// Small algebra on shapes and lists of axes.
#pragma once

#include <initializer_list>
#include <numeric>

#include "graph/value.h"

namespace tfdml {

inline Shape dims_between(const Shape& shape, int64_t begin, int64_t end) {
  return {shape.begin() + begin, shape.begin() + end};
}

inline Shape dims_before(const Shape& shape, int64_t end) {
  return {shape.begin(), shape.begin() + end};
}

inline Shape dims_from(const Shape& shape, int64_t begin) {
  return {shape.begin() + begin, shape.end()};
}

// The dimensions in front of the rows and columns.
inline Shape batch_of(const Value& matrices) {
  return dims_before(matrices.shape(), matrices.rank() - 2);
}

inline Shape joined(std::initializer_list<Shape> parts) {
  Shape whole;
  for (const Shape& part : parts) {
    whole.insert(whole.end(), part.begin(), part.end());
  }
  return whole;
}

inline Shape with_dim(Shape shape, int64_t axis, int64_t length) {
  shape[axis] = length;
  return shape;
}

inline Shape without_dim(Shape shape, int64_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

// The shape of a vector that broadcasts along `axis` of a tensor of the given rank.
inline Shape vector_along(int64_t axis, int64_t length, int64_t rank) {
  return with_dim(Shape(rank, 1), axis, length);
}

inline Axes all_axes(int64_t rank) {
  Axes axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

inline Axes axes_except(int64_t axis, int64_t rank) {
  return without_dim(all_axes(rank), axis);
}

}  // namespace tfdml
