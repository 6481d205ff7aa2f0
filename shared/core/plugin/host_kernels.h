#pragma once

namespace tfdml {

// TensorFlow cannot move an op on a GPU variable to the CPU. For each such op and type that has no
// lowering, this registers a kernel that runs the CPU's on a copy of the variable.
void register_host_kernels();

}  // namespace tfdml
