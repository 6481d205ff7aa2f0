#pragma once

#include "runtime/gpu.h"

namespace tfdml {

// Compiles and runs one op along the path that TensorFlow's ops take. Throws if that fails or the
// result is wrong.
void probe(Gpu& gpu);

}  // namespace tfdml
