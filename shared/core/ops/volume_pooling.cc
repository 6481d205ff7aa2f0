// Pooling in three dimensions: first within each plane, then across the planes.
#include <algorithm>

#include "graph/pooling.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/volume.h"

namespace tfdml {
namespace {

using PlanePooling = Value (*)(const Value& input, const Window& window);

// The two stages, and the shapes in which they see their data.
struct Stages {
  VolumeWindow window;
  int64_t channels;

  Window within() const { return window.over_planes(window.depth.input); }
  // Each pooled plane is one pixel with many channels.
  Window across() const { return {.batch = window.batch, .rows = window.depth}; }
  int64_t plane_size() const { return window.rows.output * window.columns.output * channels; }

  Value as_within_input(const Value& x) const {
    return reshape(x, input_shape(within(), channels));
  }
  Value as_within_output(const Value& x) const {
    return reshape(x, output_shape(within(), channels));
  }
  Value as_across_input(const Value& x) const {
    return reshape(x, input_shape(across(), plane_size()));
  }
  Value as_across_output(const Value& x) const {
    return reshape(x, output_shape(across(), plane_size()));
  }

  Value first(PlanePooling pooling, const Value& x) const {
    return as_across_input(pooling(as_within_input(x), within()));
  }

  Value both(PlanePooling pooling, const Value& x) const {
    return reshape(pooling(first(pooling, x), across()), window.output_shape(channels));
  }
};

// The input's shape is in NDHWC order.
Stages stages_of(const Op& op, const Shape& input) {
  const ImageLayout layout = volume_layout(op);
  const Shape taps = layout.to_channels_last(op.attribute<Shape>("ksize"), "ksize");
  const Shape strides = layout.to_channels_last(op.attribute<Shape>("strides"), "strides");
  require(std::ranges::min(taps) > 0, "ksize must be positive, but is ", taps);
  if (!is_volumetric(taps) || !is_volumetric(strides)) {
    fail(ErrorCode::unimplemented, "this op cannot pool across the batch or the channels");
  }
  return {make_volume_window(op, {input, taps, strides, Shape(5, 1)}), input[4]};
}

Value pooled_input(const Op& op, int index, std::string_view name, const Stages& stages) {
  Value pooled = volume_layout(op).to_channels_last(op.input(index));
  require_shape(pooled, cat(name, ", as NDHWC,"), stages.window.output_shape(stages.channels));
  return pooled;
}

Value max_pool_op(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  return layout.from_channels_last(stages_of(op, x.shape()).both(max_pool, x));
}

Value max_pool_gradient_op(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Stages stages = stages_of(op, x.shape());
  pooled_input(op, 1, "orig_output", stages);
  const Value dy = stages.as_across_output(pooled_input(op, 2, "grad", stages));
  const Value planes = max_pool_gradient(stages.first(max_pool, x), dy, stages.across());
  const Value dx = max_pool_gradient(stages.as_within_input(x), stages.as_within_output(planes),
                                     stages.within());
  return layout.from_channels_last(reshape(dx, x.shape()));
}

// The elements of `grad` that lie where the input has its maxima.
Value max_pool_second_gradient(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Stages stages = stages_of(op, x.shape());
  const Value pooled = pooled_input(op, 1, "orig_output", stages);
  require_shape(op.input(2), "grad", op.input(0).shape());
  const Value in_planes = max_pool_positions(stages.first(max_pool, x), stages.across());
  const Value in_input = gather(flatten(stages.first(max_pool_positions, x)), in_planes, 0);
  const Value picked = gather(flatten(layout.to_channels_last(op.input(2))), in_input, 0);
  return layout.from_channels_last(reshape(picked, pooled.shape()));
}

// Divides by the number of taps that are not on padding.
Value divided_by_window_size(const Value& x, VolumeWindow window) {
  window.batch = 1;
  const Value ones = full(x.graph(), 1, x.dtype(), window.input_shape(1));
  return x / Stages{window, 1}.both(sum_pool, ones);
}

Value average_pool(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Stages stages = stages_of(op, x.shape());
  return layout.from_channels_last(divided_by_window_size(stages.both(sum_pool, x), stages.window));
}

Value average_pool_gradient(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Shape input = layout.to_channels_last(shape_input(op, 0), "orig_input_shape");
  const Stages stages = stages_of(op, input);
  const Value shares = divided_by_window_size(pooled_input(op, 1, "grad", stages), stages.window);
  const Value planes = sum_pool_gradient(stages.as_across_output(shares), stages.across());
  const Value dx = sum_pool_gradient(stages.as_within_output(planes), stages.within());
  return layout.from_channels_last(reshape(dx, input));
}

}  // namespace

void register_volume_pooling_ops(OpRegistry& ops) {
  ops.add("MaxPool3D", max_pool_op).type("T", floats());
  ops.add("MaxPool3DGrad", max_pool_gradient_op).type("T", floats());
  ops.add("MaxPool3DGradGrad", max_pool_second_gradient).type("T", floats());
  ops.add("AvgPool3D", average_pool).type("T", floats());
  ops.add("AvgPool3DGrad", average_pool_gradient).type("T", floats()).host({"orig_input_shape"});
}

}  // namespace tfdml
