// Reads NHWC images at coordinates that are device data. The float32 rows and columns and the int32
// image numbers broadcast together, and the result has one more axis for the channels.
#pragma once

#include "ops/op.h"

namespace tfdml {

// Halves go away from zero, as with std::round.
Value nearest_whole(const Value& x);

// The position of a pixel among all those of a batch of that shape, or -1 if there is no such
// pixel. The row and the column are whole numbers.
Value pixel_index(const Shape& images, const Value& image, const Value& row, const Value& column);

// The channels at such positions, and zeros for -1.
Value pixels_at(const Value& images, const Value& index);

// Gives a value for each pixel an axis that broadcasts along the channels.
Value for_each_channel(const Value& x);

// The point `fraction` of the way from `from` to `to`. The fraction has no axis for the channels.
Value interpolate(const Value& from, const Value& to, const Value& fraction);

}  // namespace tfdml
