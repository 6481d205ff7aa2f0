#pragma once

#include "graph/value.h"

namespace tfdml {

// As matmul, for integers, which the tiled kernels do not take. Sums wrap.
Value integer_matmul(const Value& a, const Value& b, const Shape& result_shape);

}  // namespace tfdml
