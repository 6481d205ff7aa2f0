// The kernel for softmax, layer normalisation and their like: reductions along rows, whose results
// go back to the rows' elements.
#pragma once

#include "kernels/kernel_writer.h"

namespace tfdml {

// How many elements of such a row each thread holds in registers.
int64_t row_elements_per_thread(int64_t length);

// The length of the rows along which a view of a whole node repeats each element. Otherwise 0.
int64_t repeated_row_length(const View& view, int64_t source_size);

Kernel row_kernel(KernelWriter& writer);

}  // namespace tfdml
