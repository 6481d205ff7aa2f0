// The elements under a sliding window, one axis at a time.
#pragma once

#include "graph/value.h"

namespace tfdml {

// Replaces `axis` by the window's positions and its taps. Taps on padding read zeros.
Value unfold(const Value& x, int64_t axis, const WindowAxis& window);

// The gradient of unfold: adds each tap to the element that it has read.
Value fold(const Value& patches, int64_t axis, const WindowAxis& window);

}  // namespace tfdml
