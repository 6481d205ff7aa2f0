// Maximum and average pooling in two dimensions.
#include "graph/pooling.h"

#include <algorithm>

#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/shapes.h"
#include "ops/window.h"

namespace tfdml {
namespace {

// The V2 ops take the window and the strides as their last two inputs.
WindowSizes pool_sizes(Op& op, const Shape& input) {
  const ImageLayout layout(op);
  const auto numbers = [&](std::string_view name, int from_end) {
    const Shape given = op.has_attribute(name) ? op.attribute<Shape>(name)
                                               : op.integers(op.input_count() - from_end);
    return layout.to_channels_last(given, name);
  };
  WindowSizes sizes{.input = input, .taps = numbers("ksize", 2), .strides = numbers("strides", 1)};
  require(std::ranges::min(joined({sizes.taps, sizes.strides})) > 0,
          "ksize and strides must be positive");
  if (sizes.taps[0] != 1 || sizes.strides[0] != 1) {
    fail(ErrorCode::unimplemented, "pooling across the batch is not supported");
  }
  return sizes;
}

Window pool_window(const Op& op, const WindowSizes& sizes) {
  if (sizes.taps[3] != 1) {
    fail(ErrorCode::unimplemented, "this op cannot pool across channels");
  }
  return make_window(op, sizes);
}

Value max_across_channels(const Value& x, const WindowSizes& sizes) {
  const int64_t taps = sizes.taps[3];
  if (sizes.taps[1] != 1 || sizes.taps[2] != 1 || sizes.strides[3] != taps ||
      x.dim(3) % taps != 0) {
    fail(ErrorCode::unimplemented,
         "pooling across channels needs a window of one pixel that equals its stride and divides "
         "the channels");
  }
  const Shape runs = joined({dims_before(x.shape(), 3), {x.dim(3) / taps, taps}});
  return reduce(reshape(x, runs), Reducer::max, {4});
}

Value max_pool_op(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const WindowSizes sizes = pool_sizes(op, x.shape());
  if (sizes.taps[3] != 1) {
    return layout.from_channels_last(max_across_channels(x, sizes));
  }
  return layout.from_channels_last(max_pool(x, pool_window(op, sizes)));
}

Value max_pool_gradient_op(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Value dy = layout.to_channels_last(op.input(2));
  const Window window = pool_window(op, pool_sizes(op, x.shape()));
  require_shape(dy, "grad, as NHWC,", output_shape(window, x.dim(3)));
  require_shape(op.input(1), "orig_output", op.input(2).shape());
  return layout.from_channels_last(max_pool_gradient(x, dy, window));
}

Value max_pool_second_gradient(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Window window = pool_window(op, pool_sizes(op, x.shape()));
  require_shape(layout.to_channels_last(op.input(1)), "orig_output, as NHWC,",
                output_shape(window, x.dim(3)));
  require_shape(op.input(2), "grad", op.input(0).shape());
  const Value gradient = flatten(layout.to_channels_last(op.input(2)));
  return layout.from_channels_last(gather(gradient, max_pool_positions(x, window), 0));
}

// For each output position, the number of taps that are not on padding.
Value taps_inside(Graph& graph, const WindowAxis& axis) {
  const bool is_padded =
      axis.pad_before > 0 || (axis.output - 1) * axis.stride + axis.taps > axis.input;
  if (!is_padded) {
    return full(graph, static_cast<double>(axis.taps), DType::int32, {1});
  }
  const Value start = iota(graph, axis.output) * static_cast<double>(axis.stride) -
                      static_cast<double>(axis.pad_before);
  const Value end = start + static_cast<double>(axis.taps);
  return minimum(end, static_cast<double>(axis.input)) - maximum(start, 0);
}

Value divided_by_window_area(const Value& x, const Window& window) {
  const Value rows = taps_inside(x.graph(), window.rows);
  const Value columns = taps_inside(x.graph(), window.columns);
  const Value area = reshape(rows, {rows.size(), 1, 1}) * expand_dims(columns, 1);
  return x / cast(area, x.dtype());
}

Value average_pool(Op& op) {
  const ImageLayout layout(op);
  const Value x = layout.to_channels_last(op.input(0));
  const Window window = pool_window(op, pool_sizes(op, x.shape()));
  return layout.from_channels_last(divided_by_window_area(sum_pool(x, window), window));
}

Value average_pool_gradient(Op& op) {
  const ImageLayout layout(op);
  const Shape input = layout.to_channels_last(shape_input(op, 0), "orig_input_shape");
  const Value dy = layout.to_channels_last(op.input(1));
  const Window window = pool_window(op, pool_sizes(op, input));
  require_shape(dy, "grad, as NHWC,", output_shape(window, input[3]));
  return layout.from_channels_last(sum_pool_gradient(divided_by_window_area(dy, window), window));
}

}  // namespace

void register_pooling_ops(OpRegistry& ops) {
  const DTypes pixels = signed_numbers() + DTypes{DType::uint8, DType::uint16};
  ops.add("MaxPool", max_pool_op).type("T", pixels);
  ops.add("MaxPoolV2", max_pool_op).type("T", pixels).host({"ksize", "strides"});
  ops.add("MaxPoolGrad", max_pool_gradient_op).type("T", floats());
  ops.add("MaxPoolGradV2", max_pool_gradient_op).type("T", floats()).host({"ksize", "strides"});
  ops.add("MaxPoolGradGrad", max_pool_second_gradient).type("T", floats());
  ops.add("MaxPoolGradGradV2", max_pool_second_gradient)
      .type("T", floats())
      .host({"ksize", "strides"});
  ops.add("AvgPool", average_pool).type("T", floats());
  ops.add("AvgPoolGrad", average_pool_gradient).type("T", floats()).host({"orig_input_shape"});
}

}  // namespace tfdml
