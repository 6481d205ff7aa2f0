// Strided regions of a tensor: reading Python's slice notation, and writing into one.
#pragma once

#include <vector>

#include "ops/op.h"

namespace tfdml {

struct Region {
  std::vector<Range> ranges;  // One for each axis of the whole tensor.
  Shape shape;                // With new axes added and indexed axes removed.
};

// The region that inputs 1 to 3 (begin, end and strides) and the op's five masks select.
Region strided_region(Op& op, const Shape& whole);

// The inverse of slice(): a tensor of shape `whole` with `part` at `ranges` and zeros elsewhere.
// The part may have any shape with the right number of elements.
Value embed(const Value& part, const std::vector<Range>& ranges, const Shape& whole);

// `base` with input 4 broadcast into the op's strided region.
Value assign_strided_region(Op& op, const Value& base);

}  // namespace tfdml
