// Resizing with filters of more than two taps, one axis at a time.
#include <algorithm>

#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"
#include "ops/resampling_filters.h"
#include "ops/shapes.h"

namespace tfdml {
namespace {

Value resample(const Value& images, int64_t axis, const Resampling& resampling) {
  size_t width = 1;
  for (const std::vector<Tap>& taps : resampling) {
    width = std::max(width, taps.size());
  }
  std::vector<int64_t> sources;
  std::vector<Scalar> weights;
  for (std::vector<Tap> taps : resampling) {
    taps.resize(width, {.source = -1, .weight = 0});
    for (const Tap& tap : taps) {
      sources.push_back(tap.source);
      weights.push_back(scalar_from_float(tap.weight, DType::float32));
    }
  }
  Graph& graph = images.graph();
  const Shape table = {std::ssize(resampling), static_cast<int64_t>(width)};
  const Value pixels = gather(images, reshape(integers(graph, sources, DType::int32), table), axis);
  const Shape before_later_axes = joined({table, Shape(3 - axis, 1)});
  return sum(
      cast(pixels, DType::float32) * literal(graph, weights, DType::float32, before_later_axes),
      {axis + 1});
}

// Gives the resampling of the rows, for `index` 0, or of the columns.
using Resampler = Resampling (*)(Op& op, int64_t index, ResizedAxis axis);

Resampling bicubic(Op& op, int64_t /*index*/, ResizedAxis axis) {
  const bool align_corners = op.attribute<bool>("align_corners");
  const bool half_pixel_centers = op.attribute<bool>("half_pixel_centers");
  require(!align_corners || !half_pixel_centers,
          "align_corners and half_pixel_centers exclude each other");
  return bicubic_resampling(axis, align_corners, half_pixel_centers);
}

Resampling area(Op& op, int64_t /*index*/, ResizedAxis axis) {
  return area_resampling(axis, op.attribute<bool>("align_corners"));
}

Resampling scaled_and_translated(Op& op, int64_t index, ResizedAxis axis) {
  const auto number = [&](int input, std::string_view name) {
    require_shape(op.input(input), name, {2});
    return scalar_as_float(op.evaluate(op.input(input))[index]);
  };
  const Placement placement{op.attribute<std::string>("kernel_type"),
                            op.attribute<bool>("antialias"), number(2, "scale"),
                            number(3, "translation")};
  require(placement.scale > 0, "scale must be positive, but is ", placement.scale);
  return placed_resampling(axis, placement);
}

Lowering resize(Resampler resampler) {
  return [resampler](Op& op) {
    Value images = op.input(0);
    require_rank(images, "a batch of images", 4);
    require_shape(op.input(1), "size", {2});
    const Shape size = op.integers(1);
    for (const int64_t axis : {1, 2}) {
      const ResizedAxis lengths = checked_axis(images.dim(axis), size[axis - 1]);
      images = resample(images, axis, resampler(op, axis - 1, lengths));
    }
    return images;
  };
}

Lowering resize_gradient(Resampler resampler) {
  return [resampler](Op& op) {
    Value gradient = op.input(0);
    const Value original = op.input(1);
    require_rank(gradient, "grads", 4);
    require_rank(original, "original_image", 4);
    for (const int64_t axis : {2, 1}) {
      const ResizedAxis lengths = checked_axis(original.dim(axis), gradient.dim(axis));
      gradient =
          resample(gradient, axis, transposed(resampler(op, axis - 1, lengths), lengths.original));
    }
    require_shape(original, "original_image", gradient.shape());
    return gradient;
  };
}

}  // namespace

void register_resampling_ops(OpRegistry& ops) {
  const DTypes pixels = signed_numbers() + DTypes{DType::uint8, DType::uint16};
  ops.add("ResizeBicubic", resize(bicubic)).type("T", pixels).host({"size"});
  ops.add("ResizeBicubicGrad", resize_gradient(bicubic)).type("T", only_float32());
  ops.add("ResizeArea", resize(area)).type("T", pixels).host({"size"});
  ops.add("ScaleAndTranslate", resize(scaled_and_translated))
      .type("T", pixels)
      .host({"size", "scale", "translation"});
  ops.add("ScaleAndTranslateGrad", resize_gradient(scaled_and_translated))
      .type("T", only_float32())
      .host({"scale", "translation"});
}

}  // namespace tfdml
