// What convolution and pooling in three dimensions share.
#pragma once

#include "ops/window.h"

namespace tfdml {

inline ImageLayout volume_layout(const Op& op) {
  return ImageLayout(op, /*rank=*/5);
}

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
