// Direct3D 12 runs only DXIL whose container carries the validator's hash. DXC before 1.8.2502
// validates a shader but leaves the hash out. The hash is specified in proposal INF-0004,
// "Validator Hashing", of microsoft/hlsl-specs.
#pragma once

#include <cstddef>
#include <span>

namespace tfdml {

// Leaves a container that is already signed as it is.
void sign_dxil(std::span<std::byte> container);

}  // namespace tfdml
