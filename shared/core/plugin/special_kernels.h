#pragma once

namespace tfdml {

// Kernels that no lowering can express: assignments that create a variable, arithmetic on the
// tensor lists that the gradients of loops use, and waiting for the device.
void register_special_kernels();

}  // namespace tfdml
