#pragma once

#include <vector>

#include "kernels/kernel.h"

namespace tfdml {

// The different origins (see Graph) of all that a kernel computes, that of its main work first.
std::vector<int> origins_of(const Graph& graph, const Fusion& fusion);

}  // namespace tfdml
