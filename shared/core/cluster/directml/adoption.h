#pragma once

#include <vector>

#include "planner/fuse.h"
#include "runtime/gpu.h"

namespace tfdml::directml {

// Points the results at nodes in which DirectML computes the products that TFDML_DIRECTML gives it.
// Without a library it changes nothing. A product that DirectML cannot take stays as it is.
void adopt(Gpu& gpu, Graph& graph, std::vector<Result>& results);

}  // namespace tfdml::directml
