#pragma once

#include "graph/complex.h"

namespace tfdml {

// The discrete Fourier transform along `axis`, in O(n log n) for any length.
Complex fourier_transform(const Complex& z, int64_t axis);
// Its inverse, which divides by the length.
Complex inverse_fourier_transform(const Complex& z, int64_t axis);

}  // namespace tfdml
