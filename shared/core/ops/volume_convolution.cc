// Convolutions in three dimensions. The planes under the filter's depth become more channels of
// one image, so that each pass is one convolution in two dimensions.
#include "graph/patches.h"
#include "graph/products.h"
#include "graph/stencils.h"
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/volume.h"

namespace tfdml {
namespace {

class Geometry {
 public:
  // The input's shape is in NDHWC order.
  Geometry(const Op& op, const Shape& input, const Shape& filter) : filter_(filter) {
    const ImageLayout layout = volume_layout(op);
    const Shape strides = layout.to_channels_last(op.attribute<Shape>("strides"), "strides");
    const Shape dilations = layout.to_channels_last(op.attribute<Shape>("dilations"), "dilations");
    require(is_volumetric(strides) && is_volumetric(dilations),
            "strides and dilations must be 1 for the batch and the channels");
    require(filter.size() == 5 && element_count(filter) > 0,
            "the filter must have rank 5 and not be empty, but has shape ", filter);
    groups_ = input[4] / filter[3];
    require(groups_ > 0 && input[4] % filter[3] == 0 && filter[4] % groups_ == 0,
            "a filter of shape ", filter, " does not fit ", input[4], " channels");
    window_ = make_volume_window(
        op, {input, {1, filter[0], filter[1], filter[2], 1}, strides, dilations});
  }

  int64_t groups() const { return groups_; }
  Window plane_window() const { return window_.over_planes(window_.depth.output); }
  Shape result_shape() const { return window_.output_shape(filter_[4]); }

  // One image for each plane of the output. Its channels are [groups, taps in depth, channels].
  Value as_images(const Value& volumes) const {
    const Value grouped =
        reshape(volumes, {window_.batch, window_.depth.input, pixels(), groups_, filter_[3]});
    const Value stacked = transpose(unfold(grouped, 1, window_.depth), {0, 1, 3, 4, 2, 5});
    return reshape(stacked, input_shape(plane_window(), groups_ * filter_[0] * filter_[3]));
  }

  // The gradient of as_images.
  Value summed_into_volumes(const Value& images) const {
    const Value stacked = reshape(
        images, {window_.batch, window_.depth.output, pixels(), groups_, filter_[0], filter_[3]});
    const Value grouped = fold(transpose(stacked, {0, 1, 4, 2, 3, 5}), 1, window_.depth);
    return reshape(grouped, window_.input_shape(groups_ * filter_[3]));
  }

  Value as_plane_filter(const Value& filter) const {
    return reshape(transpose(filter, {1, 2, 0, 3, 4}),
                   {filter_[1], filter_[2], filter_[0] * filter_[3], filter_[4]});
  }

  Value as_volume_filter(const Value& filter) const {
    return transpose(reshape(filter, {filter_[1], filter_[2], filter_[0], filter_[3], filter_[4]}),
                     {2, 0, 1, 3, 4});
  }

  // Input 2 of both gradient ops, as images.
  Value output_gradient(const Op& op) const {
    const Value gradient = volume_layout(op).to_channels_last(op.input(2));
    require_shape(gradient, "out_backprop, as NDHWC,", result_shape());
    return reshape(gradient, output_shape(plane_window(), filter_[4]));
  }

 private:
  int64_t pixels() const { return window_.rows.input * window_.columns.input; }

  Shape filter_;
  VolumeWindow window_;
  int64_t groups_ = 1;
};

Value forward(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value input = layout.to_channels_last(op.input(0));
  const Geometry geometry(op, input.shape(), op.input(1).shape());
  const Value images = convolution(geometry.as_images(input), geometry.as_plane_filter(op.input(1)),
                                   geometry.plane_window());
  return layout.from_channels_last(reshape(images, geometry.result_shape()));
}

// The V2 ops take a shape where the first generation takes a tensor of that shape.
Shape wanted_shape(Op& op, int index) {
  return is_float(op.input(index).dtype()) ? op.input(index).shape() : shape_input(op, index);
}

Value input_gradient(Op& op) {
  const ImageLayout layout = volume_layout(op);
  const Value filter = op.input(1);
  const Geometry geometry(op, layout.to_channels_last(wanted_shape(op, 0), "input_sizes"),
                          filter.shape());
  const Value images =
      convolution_input_gradient(geometry.output_gradient(op), geometry.as_plane_filter(filter),
                                 geometry.plane_window(), geometry.groups());
  return layout.from_channels_last(geometry.summed_into_volumes(images));
}

Value filter_gradient(Op& op) {
  const Value input = volume_layout(op).to_channels_last(op.input(0));
  const Geometry geometry(op, input.shape(), wanted_shape(op, 1));
  return geometry.as_volume_filter(
      convolution_filter_gradient(geometry.as_images(input), geometry.output_gradient(op),
                                  geometry.plane_window(), geometry.groups()));
}

}  // namespace

void register_volume_convolution_ops(OpRegistry& ops) {
  const DTypes first_generation = floats() - DTypes{DType::bfloat16};
  ops.add("Conv3D", forward).type("T", floats());
  ops.add("Conv3DBackpropInput", input_gradient).type("T", first_generation);
  ops.add("Conv3DBackpropFilter", filter_gradient).type("T", first_generation);
  ops.add("Conv3DBackpropInputV2", input_gradient).type("T", floats()).host({"input_sizes"});
  ops.add("Conv3DBackpropFilterV2", filter_gradient).type("T", floats()).host({"filter_sizes"});
}

}  // namespace tfdml
