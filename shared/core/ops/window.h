// What convolutions and pooling share: image layouts, and the geometry of a sliding window.
#pragma once

#include <string_view>

#include "ops/op.h"

namespace tfdml {

// Converts between the op's data format and NHWC or NDHWC, which the primitives use.
class ImageLayout {
 public:
  explicit ImageLayout(const Op& op, int64_t rank = 4);

  Value to_channels_last(const Value& images) const;
  Value from_channels_last(const Value& images) const;
  // Reorders a shape or another list with a number for each axis.
  Shape to_channels_last(const Shape& numbers, std::string_view name) const;

 private:
  Axes to_channels_last_;
  Axes from_channels_last_;
};

// Each list has a number for every axis, in NHWC order. Only rows and columns are looked at.
struct WindowSizes {
  Shape input;
  Shape taps;
  Shape strides;
  Shape dilations = {1, 1, 1, 1};
};

// Applies the op's attributes `padding` and `explicit_paddings`.
Window make_window(const Op& op, const WindowSizes& sizes);

// Whether a list in NHWC order has 1 for both the batch and the channels.
bool is_spatial(const Shape& numbers);

}  // namespace tfdml
