#pragma once

#include "ops/op.h"

namespace tfdml {

// Of any equal elements.
enum class Side : uint8_t { left, right };

// As tf.searchsorted on two matrices: the int32 place of each value in its row of `sorted`.
Value search_sorted(const Value& sorted, const Value& values, Side side);

}  // namespace tfdml
