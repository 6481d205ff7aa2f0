// Sorting along the last axis.
#pragma once

#include "graph/value.h"

namespace tfdml {

// The keys that one group of threads sorts. Longer lines are merged from such runs.
constexpr int64_t kSortTile = 1024;

enum class Order : uint8_t { ascending, descending };

// The int32 positions of the first `count` elements of each line in that order. Equal elements keep
// their order, and so do the two zeros. A NaN lies beyond the infinity of its sign.
Value sorted_positions(const Value& x, Order order, int64_t count);

// The int32 position along `axis` of the element that would come first. The axis is not empty.
Value first_position(const Value& x, Order order, int64_t axis);

// Element j of each line of the result is element positions[..., j] of that line of `x`.
Value take_along_lines(const Value& x, const Value& positions);

}  // namespace tfdml
