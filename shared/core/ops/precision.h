// Arithmetic on 16-bit floats. A lowering gets them as float32, and each result is rounded once, to
// the type that TensorFlow declares for it.
#pragma once

#include "ops/registry.h"

namespace tfdml {

// False for ops that keep halves, and for two kinds that need not say so: those that also take
// booleans, which only move or compare elements, and those that write variables.
bool gets_widened_inputs(const OpSpec& spec);

// A float as float32, and anything else as it is.
Value widened(const Value& x);

// Rounds a float to the float type with TensorFlow's number `type`. Leaves anything else as it is.
Value rounded_to(const Value& x, int type);

}  // namespace tfdml
