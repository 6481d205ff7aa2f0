// The elements under a sliding window.
#pragma once

#include "graph/value.h"

namespace tfdml {

// Replaces `axis` by the window's positions and its taps. Taps on padding read zeros.
Value unfold(const Value& x, int64_t axis, const WindowAxis& window);

// Of NHWC images, [batch, window rows, row taps, window columns, column taps, channels].
Value taps_under(const Value& images, const Window& window, Scalar padding);

// The gradient of unfold: adds each tap to the element that it has read.
Value fold(const Value& patches, int64_t axis, const WindowAxis& window);

}  // namespace tfdml
