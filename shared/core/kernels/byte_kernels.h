// Copies and fills of raw bytes at any alignment, which TensorFlow's own kernels ask for.
#pragma once

#include <cstdint>

#include "runtime/address.h"

namespace tfdml {

// The two ranges may be on different GPUs.
void copy_bytes(Address target, Address source, uint64_t bytes);

// The pattern repeats every four bytes, counted from an aligned address.
void fill_bytes(Address target, uint32_t pattern, uint64_t bytes);

}  // namespace tfdml
