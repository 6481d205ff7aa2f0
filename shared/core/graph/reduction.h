// Axes are non-negative and distinct, in any order.
#pragma once

#include "graph/value.h"

namespace tfdml {

// The result of reducing nothing.
Scalar identity_of(Reducer reducer, DType dtype);
ScalarOp scalar_op_of(Reducer reducer);

// On booleans, min is "all" and max is "any". Floats accumulate in float32.
Value reduce(const Value& x, Reducer reducer, const Axes& axes, bool keep_dims = false);
Value sum(const Value& x, const Axes& axes, bool keep_dims = false);

// The inclusive running reduction along `axis`.
Value scan(const Value& x, Reducer reducer, int64_t axis);

}  // namespace tfdml
