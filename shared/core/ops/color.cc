// Contrast, hue, saturation and the HSV colour space. A hue runs from 0 to 1.
#include "ops/arguments.h"
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

Value clamped(const Value& x, Operand low, Operand high) {
  return minimum(maximum(x, low), high);
}

// The three channels of each pixel, which keep their axis.
struct Channels {
  Value first;
  Value second;
  Value third;

  Value lowest() const { return minimum(minimum(first, second), third); }
  Value highest() const { return maximum(maximum(first, second), third); }
  Value joined() const { return concat({first, second, third}, first.rank() - 1); }
};

// `error` is what the CPU's kernel raises for another number of channels.
Channels channels_of(const Value& images, int64_t least_rank, ErrorCode error) {
  require_rank_at_least(images, "the images", least_rank);
  if (images.dim(-1) != 3) {
    fail(error, "the images must have 3 channels, but have shape ", images.shape());
  }
  const auto channel = [&](int64_t index) {
    return slice_axis(images, images.rank() - 1, {index, 1});
  };
  return {channel(0), channel(1), channel(2)};
}

Value hue_of(const Channels& rgb) {
  const auto& [red, green, blue] = rgb;
  const Value highest = rgb.highest();
  const Value range = highest - rgb.lowest();
  const Value sixths =
      select(equal(red, highest), (green - blue) / range,
             select(equal(green, highest), (blue - red) / range + 2, (red - green) / range + 4));
  const Value hue = select(range > 0, sixths / 6, 0);
  return select(hue < 0, hue + 1, hue);
}

Value saturation_of(const Channels& rgb) {
  const Value highest = rgb.highest();
  return select(highest > 0, (highest - rgb.lowest()) / highest, 0);
}

// The RGB pixels of that hue whose channels lie from `lowest` to `highest`.
Value rgb_between(const Value& hue, const Value& lowest, const Value& highest) {
  const Value sixths = hue * 6;
  const auto channel = [&](const Value& ramp) {
    return lowest + (highest - lowest) * clamped(ramp, 0, 1);
  };
  const Channels rgb{channel(abs(sixths - 3) - 1), channel(2 - abs(sixths - 2)),
                     channel(2 - abs(sixths - 4))};
  return rgb.joined();
}

Value rgb_of(const Value& hue, const Value& saturation, const Value& value) {
  return rgb_between(hue, value * (1 - saturation), value);
}

Value rgb_to_hsv(Op& op) {
  const Channels rgb = channels_of(op.input(0), 1, ErrorCode::failed_precondition);
  return Channels{hue_of(rgb), saturation_of(rgb), rgb.highest()}.joined();
}

Value hsv_to_rgb(Op& op) {
  const auto [hue, saturation, value] = channels_of(op.input(0), 1, ErrorCode::failed_precondition);
  return rgb_of(hue, saturation, value);
}

Value adjust_hue(Op& op) {
  const Channels rgb = channels_of(op.input(0), 3, ErrorCode::invalid_argument);
  const Value turned = hue_of(rgb) + scalar_input(op, 1, "delta");
  return rgb_between(turned - floor(turned), rgb.lowest(), rgb.highest());
}

Value adjust_saturation(Op& op) {
  const Channels rgb = channels_of(op.input(0), 3, ErrorCode::invalid_argument);
  const Value saturation = clamped(saturation_of(rgb) * scalar_input(op, 1, "scale"), 0, 1);
  return rgb_of(hue_of(rgb), saturation, rgb.highest());
}

Value adjust_contrast(Op& op) {
  const Value images = cast(op.input(0), DType::float32);
  require_rank_at_least(images, "the images", 3);
  const auto pixels = static_cast<double>(images.dim(-3) * images.dim(-2));
  const Value mean = sum(images, {images.rank() - 3, images.rank() - 2}, true) / pixels;
  return (images - mean) * scalar_input(op, 1, "contrast_factor") + mean;
}

Value adjust_contrast_within_bounds(Op& op) {
  return clamped(adjust_contrast(op), scalar_input(op, 2, "min_value"),
                 scalar_input(op, 3, "max_value"));
}

}  // namespace

void register_color_ops(OpRegistry& ops) {
  const DTypes adjustable = {DType::float32, DType::float16};
  ops.add("AdjustContrast", adjust_contrast_within_bounds)
      .type("T", {DType::float32, DType::int32, DType::int16, DType::int8, DType::uint8});
  ops.add("AdjustContrastv2", adjust_contrast).type("T", adjustable);
  ops.add("AdjustHue", adjust_hue).type("T", adjustable);
  ops.add("AdjustSaturation", adjust_saturation).type("T", adjustable);
  ops.add("RGBToHSV", rgb_to_hsv).type("T", floats());
  ops.add("HSVToRGB", hsv_to_rgb).type("T", floats());
}

}  // namespace tfdml
