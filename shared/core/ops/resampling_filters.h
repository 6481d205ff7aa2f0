// The weights by which resizing makes each pixel along one axis. They are worked out in float32,
// as on the CPU, because one rounding the other way takes in another pixel.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tfdml {

struct Tap {
  int64_t source;
  float weight;
};

// The taps of each pixel of the result.
using Resampling = std::vector<std::vector<Tap>>;

struct ResizedAxis {
  int64_t original;
  int64_t resized;
};

// Throws unless both lengths are positive, and float32 can count their pixels.
ResizedAxis checked_axis(int64_t original, int64_t resized);
// Original pixels per resized pixel.
float step_of(ResizedAxis axis, bool align_corners);

Resampling bicubic_resampling(ResizedAxis axis, bool align_corners, bool half_pixel_centers);
Resampling area_resampling(ResizedAxis axis, bool align_corners);

// The arguments of ScaleAndTranslate for one axis.
struct Placement {
  std::string kernel;
  bool antialias;
  float scale;
  float translation;
};

// Throws for an unknown kernel.
Resampling placed_resampling(ResizedAxis axis, const Placement& placement);

// The resampling that gives the gradient of this one.
Resampling transposed(const Resampling& resampling, int64_t original);

}  // namespace tfdml
