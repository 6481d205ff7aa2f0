// What convolution and pooling in three dimensions share.
#pragma once

#include <string_view>

#include "ops/window.h"

namespace tfdml {

// Converts between the op's data format and NDHWC.
class VolumeLayout {
 public:
  explicit VolumeLayout(const Op& op);

  Value to_ndhwc(const Value& volumes) const;
  Value from_ndhwc(const Value& volumes) const;
  // Reorders a shape or another list with a number for each axis.
  Shape to_ndhwc(const Shape& numbers, std::string_view name) const;

 private:
  bool channels_first_;
};

// A window over NDHWC volumes, taken apart.
struct VolumeWindow {
  int64_t batch = 0;
  WindowAxis depth;
  WindowAxis rows;
  WindowAxis columns;

  // The window over each of `count` planes of every volume.
  Window over_planes(int64_t count) const { return {batch * count, rows, columns}; }
  Shape input_shape(int64_t channels) const;
  Shape output_shape(int64_t channels) const;
};

// Here each list of `sizes` has five numbers, in NDHWC order.
VolumeWindow make_volume_window(const Op& op, const WindowSizes& sizes);

// Whether a list in NDHWC order has 1 for both the batch and the channels.
bool is_volumetric(const Shape& numbers);

}  // namespace tfdml
