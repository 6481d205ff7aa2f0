#pragma once

#include <array>

#include "graph/primitives.h"

namespace tfdml {

// The host's twin of kernels/hlsl/scalar_math.hlsli. `from` is the type of the last operand.
Scalar compute_scalar(ScalarOp op, DType from, DType to, const std::array<Scalar, 3>& operands);

}  // namespace tfdml
