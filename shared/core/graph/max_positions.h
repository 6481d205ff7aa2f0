// Where the maxima of a pooling lie.
#pragma once

#include "graph/value.h"

namespace tfdml {

// For each element of max_pool(input, window), its int32 position in the flattened input.
Value max_pool_positions(const Value& input, const Window& window);

}  // namespace tfdml
