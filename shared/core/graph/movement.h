// Operations that move elements. They usually cost only index arithmetic inside another kernel.
// Axes are non-negative, and callers have checked what came from the user.
#pragma once

#include "graph/value.h"

namespace tfdml {

Value reshape(const Value& x, const Shape& shape);
Value flatten(const Value& x);
Value expand_dims(const Value& x, int64_t axis);
// Throws invalid_argument if the shapes do not broadcast.
Value broadcast_to(const Value& x, const Shape& shape);
Value transpose(const Value& x, const Axes& permutation);
Value swap_last_axes(const Value& x);
Value reverse(const Value& x, const Axes& axes);

// `count` elements, `step` apart, from `start`. The step may be negative.
struct Range {
  int64_t start = 0;
  int64_t count = 0;
  int64_t step = 1;
};

Value slice(const Value& x, const std::vector<Range>& ranges);
Value slice_axis(const Value& x, int64_t axis, Range range);

// Amounts are non-negative. `between` gaps go between neighbouring elements.
struct Padding {
  int64_t before = 0;
  int64_t after = 0;
  int64_t between = 0;
};

Value pad(const Value& x, const std::vector<Padding>& paddings, const Value& fill);
Value concat(const std::vector<Value>& parts, int64_t axis);

// Each element's int32 position along `axis`.
Value coordinate(Graph& graph, const Shape& shape, int64_t axis);

// `x` in memory of its own. This stops fusion, which would otherwise reach back past it.
Value stored(const Value& x);

// Indices as int32. Those that int32 cannot hold become -1, which is out of range everywhere.
Value as_positions(const Value& indices);

// As tf.gather. Indices have any integer type; one out of range gives zeros.
Value gather(const Value& x, const Value& indices, int64_t axis);

}  // namespace tfdml
