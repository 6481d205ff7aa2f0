#include "graph/movement.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "graph/elementwise.h"
#include "graph/layout.h"

namespace tfdml {
namespace {

// Each element of a concatenation looks at every part, so long lists are joined in rounds.
constexpr size_t kMaxJoinedParts = 4;

Value concat_few(const std::vector<Value>& parts, int64_t axis) {
  Shape shape = parts.front().shape();
  shape[axis] = 0;
  for (const Value& part : parts) {
    shape[axis] += part.dim(axis);
  }
  Graph& graph = parts.front().graph();
  const DType dtype = parts.front().dtype();

  // Zero-padded parts do not overlap, so their bits can be merged without comparing positions.
  const bool lacks_bitwise_ops = is_float(dtype) || dtype == DType::complex64;
  const DType bits = lacks_bitwise_ops ? unsigned_of_width(byte_width(dtype)) : dtype;
  Value result = full(graph, 0, bits, shape);
  int64_t before = 0;
  for (const Value& part : parts) {
    std::vector<Padding> paddings(shape.size());
    paddings[axis] = {.before = before, .after = shape[axis] - before - part.dim(axis)};
    result = result | bitcast(pad(part, paddings, scalar_like(part, 0)), bits);
    before += part.dim(axis);
  }
  return bitcast(result, dtype);
}

}  // namespace

Value reshape(const Value& x, const Shape& shape) {
  return {x.graph(), x.id(), shape};
}

Value flatten(const Value& x) {
  return reshape(x, {x.size()});
}

Value expand_dims(const Value& x, int64_t axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + axis, 1);
  return reshape(x, shape);
}

Value broadcast_to(const Value& x, const Shape& shape) {
  if (x.shape() == shape) {
    return x;
  }
  require(broadcast_shapes(x.shape(), shape) == shape, "cannot broadcast shape ", x.shape(), " to ",
          shape);
  Layout layout = layout_of(x);
  // Axes of size one already have stride zero.
  layout.view.strides.insert(layout.view.strides.begin(), shape.size() - x.rank(), 0);
  layout.view.sizes = shape;
  return value_of(x.graph(), layout);
}

Value transpose(const Value& x, const Axes& permutation) {
  const Layout before = layout_of(x);
  Layout after = before;
  for (size_t axis = 0; axis < permutation.size(); ++axis) {
    after.view.sizes[axis] = before.view.sizes[permutation[axis]];
    after.view.strides[axis] = before.view.strides[permutation[axis]];
  }
  return value_of(x.graph(), after);
}

Value swap_last_axes(const Value& x) {
  Axes permutation(x.rank());
  std::iota(permutation.begin(), permutation.end(), 0);
  std::swap(permutation[x.rank() - 2], permutation[x.rank() - 1]);
  return transpose(x, permutation);
}

Value reverse(const Value& x, const Axes& axes) {
  Value result = x;
  for (const int64_t axis : axes) {
    result = slice_axis(result, axis, {.start = x.dim(axis) - 1, .count = x.dim(axis), .step = -1});
  }
  return result;
}

Value slice(const Value& x, const std::vector<Range>& ranges) {
  Layout layout = layout_of(x);
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    const Range& range = ranges[axis];
    const int64_t step = range.count > 1 ? range.step : 0;
    const int64_t last = range.start + (range.count - 1) * step;
    const int64_t size = layout.view.sizes[axis];
    expect(range.count == 0 ||
               (std::min(range.start, last) >= 0 && std::max(range.start, last) < size),
           "a slice leaves shape ", x.shape());
    layout.view.offset += range.count > 0 ? range.start * layout.view.strides[axis] : 0;
    layout.view.sizes[axis] = range.count;
    layout.view.strides[axis] *= step;
  }
  return value_of(x.graph(), layout);
}

Value slice_axis(const Value& x, int64_t axis, Range range) {
  std::vector<Range> ranges;
  for (const int64_t dim : x.shape()) {
    ranges.push_back({.count = dim});
  }
  ranges.at(axis) = range;
  return slice(x, ranges);
}

Value pad(const Value& x, const std::vector<Padding>& paddings, const Value& fill) {
  Shape shape;
  Pad primitive;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const Padding& padding = paddings.at(axis);
    const int64_t source = x.dim(axis);
    const int64_t step = source > 1 ? padding.between + 1 : 1;
    const int64_t padded = padding.before + (source - 1) * step + 1 + padding.after;
    shape.push_back(padded);
    if (padded == source && !primitive.axes.empty() && primitive.axes.back().step == 1) {
      // An untouched axis joins the one before it.
      PadAxis& outer = primitive.axes.back();
      outer = {outer.source * source, outer.padded * source, outer.before * source, 1};
    } else if (padded != 1) {
      primitive.axes.push_back({source, padded, padding.before, step});
    }
  }
  if (shape == x.shape()) {
    return x;
  }
  if (x.size() == 0 || (x.node().is<Splat>() && x.node().primitive == fill.node().primitive)) {
    return broadcast_to(reshape(fill, {}), shape);
  }
  return make_value(x.graph(), primitive, x.dtype(), shape, {x, fill});
}

Value concat(const std::vector<Value>& parts, int64_t axis) {
  if (parts.size() <= kMaxJoinedParts) {
    return concat_few(parts, axis);
  }
  // Rounds that fuse make one large shader each. Apart, the joins of a round share a small one.
  const bool fuses = parts.size() <= kMaxJoinedParts * kMaxJoinedParts;
  std::vector<Value> groups;
  for (size_t first = 0; first < parts.size(); first += kMaxJoinedParts) {
    const auto begin = parts.begin() + static_cast<ptrdiff_t>(first);
    const auto count = static_cast<ptrdiff_t>(std::min(kMaxJoinedParts, parts.size() - first));
    const Value group = concat_few({begin, begin + count}, axis);
    groups.push_back(fuses ? group : stored(group));
  }
  return concat(groups, axis);
}

Value coordinate(Graph& graph, const Shape& shape, int64_t axis) {
  Shape line(shape.size(), 1);
  line[axis] = shape[axis];
  return broadcast_to(reshape(iota(graph, shape[axis]), line), shape);
}

Value stored(const Value& x) {
  return {x.graph(), x.graph().add_copy(x.id()), x.shape()};
}

Value as_positions(const Value& indices) {
  Value narrow = cast(indices, DType::int32);
  if (byte_width(indices.dtype()) < 8) {
    return narrow;
  }
  return select(equal(cast(narrow, indices.dtype()), indices), narrow, -1);
}

Value gather(const Value& x, const Value& indices, int64_t axis) {
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  if (x.size() == 0) {
    return full(x.graph(), 0, x.dtype(), shape);
  }
  return make_value(x.graph(), Gather{lines_along(x.shape(), axis)}, x.dtype(), shape,
                    {x, as_positions(indices)});
}

}  // namespace tfdml
