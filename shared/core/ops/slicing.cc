// Ops that cut tensors into parts.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/region.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value slice_op(Op& op) {
  const Value x = op.input(0);
  require_shape(op.input(1), "begin", {x.rank()});
  require_shape(op.input(2), "size", {x.rank()});
  const Shape begins = op.integers(1);
  const Shape sizes = op.integers(2);
  std::vector<Range> ranges;
  for (const int64_t axis : all_axes(x.rank())) {
    const int64_t begin = begins[axis];
    require(begin >= 0 && begin <= x.dim(axis), "begin ", begins, " is outside shape ", x.shape());
    const int64_t room = x.dim(axis) - begin;
    const int64_t count = sizes[axis] == -1 ? room : sizes[axis];
    require(count >= 0 && count <= room, "size ", sizes, " from ", begins, " does not fit shape ",
            x.shape());
    ranges.push_back({.start = begin, .count = count});
  }
  return slice(x, ranges);
}

Value strided_slice(Op& op) {
  const Region region = strided_region(op, op.input(0).shape());
  return reshape(slice(op.input(0), region.ranges), region.shape);
}

Value strided_slice_gradient(Op& op) {
  const Shape whole = shape_input(op, 0);
  const Region region = strided_region(op, whole);
  require_shape(op.input(4), "dy", region.shape);
  return embed(op.input(4), region.ranges, whole);
}

std::vector<Value> cut(const Value& x, int64_t axis, const Shape& lengths) {
  std::vector<Value> parts;
  int64_t start = 0;
  for (const int64_t length : lengths) {
    parts.push_back(slice_axis(x, axis, {.start = start, .count = length}));
    start += length;
  }
  return parts;
}

Outputs split(Op& op) {
  const Value x = op.input(1);
  require_rank(op.input(0), "split_dim", 0);
  const int64_t axis = resolve_axis(op.integer(0), x.rank());
  const int64_t count = op.attribute<int64_t>("num_split");
  require(count > 0 && x.dim(axis) % count == 0, "cannot split a length of ", x.dim(axis),
          " evenly into ", count);
  return cut(x, axis, Shape(count, x.dim(axis) / count));
}

// One length may be -1, and takes what the others leave.
Outputs split_by_lengths(Op& op) {
  const Value x = op.input(0);
  const int64_t axis = resolve_axis(op.integer(2), x.rank());
  require_shape(op.input(1), "size_splits", {op.attribute<int64_t>("num_split")});
  Shape lengths = op.integers(1);
  const auto unknown = std::ranges::find(lengths, -1);
  if (unknown != lengths.end()) {
    *unknown = 0;
  }
  int64_t left = x.dim(axis);
  for (const int64_t length : lengths) {
    require(length >= 0 && length <= left, "cannot split a length of ", x.dim(axis), " into ",
            op.integers(1));
    left -= length;
  }
  if (unknown != lengths.end()) {
    *unknown = left;
  } else {
    require(left == 0, "the lengths ", lengths, " do not add up to ", x.dim(axis));
  }
  return cut(x, axis, lengths);
}

Outputs unpack(Op& op) {
  const Value x = op.input(0);
  const int64_t axis = resolve_axis(op.attribute<int64_t>("axis"), x.rank());
  const int64_t count = op.attribute<int64_t>("num");
  require(x.dim(axis) == count, "axis ", axis, " of shape ", x.shape(), " must have length ",
          count);
  std::vector<Value> parts = cut(x, axis, Shape(count, 1));
  for (Value& part : parts) {
    part = reshape(part, without_dim(x.shape(), axis));
  }
  return parts;
}

}  // namespace

void register_slicing_ops(OpRegistry& ops) {
  const auto add = [&](const char* name, Lowering lower) -> OpSpec& {
    return ops.add(name, std::move(lower)).type("T", all_types());
  };
  add("Slice", slice_op).host({"begin", "size"});
  add("StridedSlice", strided_slice).host({"begin", "end", "strides"});
  add("StridedSliceGrad", strided_slice_gradient).host({"shape", "begin", "end", "strides"});
  add("TensorStridedSliceUpdate", [](Op& op) {
    return assign_strided_region(op, op.input(0));
  }).host({"begin", "end", "strides"});
  add("Split", split).host({"split_dim"});
  add("SplitV", split_by_lengths).host({"size_splits", "split_dim"});
  add("Unpack", unpack);
}

}  // namespace tfdml
