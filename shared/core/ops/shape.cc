// Ops that change or compute only shapes. TensorFlow has kernels for nearly all of them; they are
// lowered so that they do not split a cluster.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Outputs identity(Op& op) {
  return op.inputs(0, op.input_count());
}

Value reshape_op(Op& op) {
  const Value x = op.input(0);
  require(op.input(1).rank() <= 1, "the shape must be a vector, but has shape ",
          op.input(1).shape());
  Shape shape = op.integers(1);
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) {
    // If the new shape has a zero, zeros on both sides are left out of the division.
    *unknown = 1;
    Shape known = shape;
    Shape given = x.shape();
    if (std::erase(known, 0) > 0) {
      std::erase(given, 0);
    }
    *unknown = element_count(given) / element_count(known);
  }
  require(element_count(shape) == x.size(), "cannot reshape ", x.shape(), " to ", op.integers(1));
  return reshape(x, shape);
}

Value expand_dims_op(Op& op) {
  return expand_dims(op.input(0), resolve_axis(op.integer(1), op.input(0).rank() + 1));
}

Value squeeze(Op& op) {
  const Value x = op.input(0);
  const auto& axes = op.attribute<Axes>("squeeze_dims");
  constexpr int64_t kDropped = -1;
  Shape shape = x.shape();
  for (const int64_t given : axes) {
    const int64_t axis = resolve_axis(given, x.rank());
    require(x.dim(axis) == 1, "cannot squeeze axis ", axis, " of shape ", x.shape());
    shape[axis] = kDropped;
  }
  std::erase(shape, axes.empty() ? 1 : kDropped);
  return reshape(x, shape);
}

Value ensure_shape(Op& op) {
  Value x = op.input(0);
  const std::optional<Shape>& expected = op.attribute<ShapeAttribute>("shape").dims;
  if (expected) {
    const auto fits = [](int64_t dim, int64_t wanted) { return wanted < 0 || dim == wanted; };
    require(std::ranges::equal(x.shape(), *expected, fits), "shape ", x.shape(),
            " is not compatible with the expected shape ", *expected);
  }
  return x;
}

Value sizes_as_output(const Op& op, const Shape& sizes) {
  const DType dtype = op.type_attribute("out_type");
  for (const int64_t size : sizes) {
    require(dtype == DType::int64 || size <= INT32_MAX, size, " does not fit out_type int32");
  }
  return integers(op.graph(), sizes, dtype);
}

Outputs shapes(Op& op) {
  Outputs outputs;
  for (const Value& x : op.inputs(0, op.input_count())) {
    outputs.values.push_back(sizes_as_output(op, x.shape()));
  }
  return outputs;
}

Value size(Op& op) {
  return reshape(sizes_as_output(op, {op.input(0).size()}), {});
}

Value rank(Op& op) {
  return full(op.graph(), static_cast<double>(op.input(0).rank()), DType::int32);
}

Value broadcast_args(Op& op) {
  const Shape shape = broadcast_shapes(vector_input(op, 0, "s0"), vector_input(op, 1, "s1"));
  return integers(op.graph(), shape, op.input(0).dtype());
}

// For each operand, the axes of the broadcast result along which it has length 1.
Outputs broadcast_gradient_args(Op& op) {
  const Shape first = vector_input(op, 0, "s0");
  const Shape second = vector_input(op, 1, "s1");
  const int64_t rank = std::ssize(broadcast_shapes(first, second));
  const auto summed_axes = [&](const Shape& shape) {
    const Shape aligned = joined({Shape(rank - shape.size(), 1), shape});
    Axes axes = all_axes(rank);
    std::erase_if(axes, [&](int64_t axis) { return first == second || aligned[axis] != 1; });
    return integers(op.graph(), axes, op.input(0).dtype());
  };
  return {summed_axes(first), summed_axes(second)};
}

Outputs concat_offset(Op& op) {
  require_rank(op.input(0), "concat_dim", 0);
  const Shape first = shape_input(op, 1);
  const int64_t axis = resolve_axis(op.integer(0), std::ssize(first));
  Shape offset(first.size(), 0);
  Outputs offsets;
  for (int index = 1; index < op.input_count(); ++index) {
    const Shape shape = shape_input(op, index);
    require(shape.size() == first.size() && without_dim(shape, axis) == without_dim(first, axis),
            "shapes ", first, " and ", shape, " differ outside axis ", axis);
    offsets.values.push_back(integers(op.graph(), offset, op.input(1).dtype()));
    offset[axis] = padded_length(offset[axis], {.after = shape[axis]});
  }
  return offsets;
}

Value invert_permutation(Op& op) {
  const Axes permutation = vector_input(op, 0, "the permutation");
  Axes inverse(permutation.size(), -1);
  for (int64_t position = 0; position < std::ssize(permutation); ++position) {
    const int64_t target = permutation[position];
    require(target >= 0 && target < std::ssize(inverse) && inverse[target] < 0, target,
            " is out of range or repeated in a permutation");
    inverse[target] = position;
  }
  return integers(op.graph(), inverse, op.input(0).dtype());
}

}  // namespace

void register_shape_ops(OpRegistry& ops) {
  // Grappler writes Snapshot in place of arithmetic that does nothing, and no kernel is built in.
  ops.add("Snapshot", identity).type("T", all_types());
  ops.add("DeepCopy", identity).type("T", all_types());

  const auto add = [&](const char* name, Lowering lower) -> OpSpec& {
    return ops.add(name, std::move(lower)).with(&OpSpec::cluster_only);
  };
  add("NoOp", identity);
  add("IdentityN", identity);
  add("Identity", identity).type("T", all_types());
  add("StopGradient", identity).type("T", all_types());
  // TensorFlow places this on the CPU for int32.
  add("PreventGradient", identity).type("T", all_types() - DTypes{DType::int32});
  add("Reshape", reshape_op).type("T", all_types()).host({"shape"});
  add("ExpandDims", expand_dims_op).type("T", all_types()).host({"dim"});
  add("Squeeze", squeeze).type("T", all_types());
  add("EnsureShape", ensure_shape).type("T", all_types());

  add("Shape", shapes).type("T", all_types()).with(&OpSpec::reads_only_shapes);
  add("ShapeN", shapes).type("T", all_types()).with(&OpSpec::reads_only_shapes);
  add("Size", size).type("T", all_types()).with(&OpSpec::reads_only_shapes);
  add("Rank", rank).type("T", all_types()).with(&OpSpec::reads_only_shapes);

  add("BroadcastArgs", broadcast_args).type("T", index_types()).host({"s0", "s1"});
  add("BroadcastGradientArgs", broadcast_gradient_args).type("T", index_types()).host({"s0", "s1"});
  add("ConcatOffset", concat_offset).host({"concat_dim", "shape"});
  add("InvertPermutation", invert_permutation).type("T", index_types()).host({"x"});
}

}  // namespace tfdml
