// Convolutions in two dimensions: ordinary, grouped and depthwise.
#include "graph/products.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/window.h"

namespace tfdml {
namespace {

enum class Filter : uint8_t {
  grouped,    // [rows, columns, input channels / groups, output channels]
  depthwise,  // [rows, columns, input channels, multiplier]
};

struct Geometry {
  Window window;
  Shape filter;  // In the grouped form.
  int64_t groups = 1;
};

Shape grouped_filter_shape(Filter kind, const Shape& filter, int64_t channels) {
  require(filter.size() == 4, "the filter must have rank 4, but has shape ", filter);
  if (kind == Filter::grouped) {
    return filter;
  }
  require(filter[2] == channels, "a filter of shape ", filter, " does not fit ", channels,
          " channels");
  return {filter[0], filter[1], 1, element_count({filter[2], filter[3]})};
}

// `stride_error` is what the CPU's kernel raises for a stride across the batch or the channels.
Geometry make_geometry(const Op& op, Filter kind, const Shape& input, const Shape& given_filter,
                       ErrorCode stride_error) {
  const ImageLayout layout(op);
  const Shape strides = layout.to_channels_last(op.attribute<Shape>("strides"), "strides");
  const Shape dilations = layout.to_channels_last(op.attribute<Shape>("dilations"), "dilations");
  if (!is_spatial(strides) || !is_spatial(dilations)) {
    fail(stride_error, "strides and dilations must be 1 for the batch and the channels");
  }

  const int64_t channels = input[3];
  const Shape filter = grouped_filter_shape(kind, given_filter, channels);
  require(element_count(filter) > 0, "the filter is empty: ", given_filter);
  const int64_t groups = channels / filter[2];
  require(groups > 0 && channels % filter[2] == 0 && filter[3] % groups == 0, "a filter of shape ",
          given_filter, " does not fit ", channels, " channels");
  const WindowSizes sizes{.input = input,
                          .taps = {1, filter[0], filter[1], 1},
                          .strides = strides,
                          .dilations = dilations};
  return {.window = make_window(op, sizes), .filter = filter, .groups = groups};
}

Value output_gradient(const Op& op, const Geometry& geometry) {
  Value gradient = ImageLayout(op).to_channels_last(op.input(2));
  require_shape(gradient, "out_backprop, as NHWC,",
                output_shape(geometry.window, geometry.filter[3]));
  return gradient;
}

// Conv2DBackpropInput also takes just the rows and columns.
Shape input_sizes(Op& op, Filter kind) {
  const ImageLayout layout(op);
  const Shape sizes = shape_input(op, 0);
  if (kind == Filter::grouped && sizes.size() == 2) {
    require_rank(op.input(1), "the filter", 4);
    return {layout.to_channels_last(op.input(2)).dim(0), sizes[0], sizes[1], op.input(1).dim(2)};
  }
  return layout.to_channels_last(sizes, "input_sizes");
}

template <Filter kKind>
Value forward(Op& op) {
  const ImageLayout layout(op);
  const Value input = layout.to_channels_last(op.input(0));
  const Value filter = op.input(1);
  const ErrorCode stride_error =
      kKind == Filter::grouped ? ErrorCode::unimplemented : ErrorCode::invalid_argument;
  const Geometry geometry = make_geometry(op, kKind, input.shape(), filter.shape(), stride_error);
  return layout.from_channels_last(
      convolution(input, reshape(filter, geometry.filter), geometry.window));
}

template <Filter kKind>
Value input_gradient(Op& op) {
  const Value filter = op.input(1);
  const Geometry geometry =
      make_geometry(op, kKind, input_sizes(op, kKind), filter.shape(), ErrorCode::invalid_argument);
  const Value gradient =
      convolution_input_gradient(output_gradient(op, geometry), reshape(filter, geometry.filter),
                                 geometry.window, geometry.groups);
  return ImageLayout(op).from_channels_last(gradient);
}

template <Filter kKind>
Value filter_gradient(Op& op) {
  const Value input = ImageLayout(op).to_channels_last(op.input(0));
  const Shape filter = shape_input(op, 1);
  const Geometry geometry =
      make_geometry(op, kKind, input.shape(), filter, ErrorCode::invalid_argument);
  const Value gradient = convolution_filter_gradient(input, output_gradient(op, geometry),
                                                     geometry.window, geometry.groups);
  return reshape(gradient, filter);
}

template <Filter kKind>
void register_passes(OpRegistry& ops, const std::string& name) {
  const auto add = [&](const char* suffix, Lowering lower) -> OpSpec& {
    return ops.add(name + suffix, std::move(lower)).type("T", floats()).with(&OpSpec::keeps_halves);
  };
  add("", forward<kKind>);
  add("BackpropInput", input_gradient<kKind>).host({"input_sizes"});
  add("BackpropFilter", filter_gradient<kKind>).host({"filter_sizes"});
}

}  // namespace

void register_convolution_ops(OpRegistry& ops) {
  register_passes<Filter::grouped>(ops, "Conv2D");
  register_passes<Filter::depthwise>(ops, "DepthwiseConv2dNative");
}

}  // namespace tfdml
