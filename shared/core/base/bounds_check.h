#pragma once

namespace tfdml {

// Whether TFDML_CHECK_BOUNDS asks for guard bytes around tensors. Off by default, since every op
// then waits for the GPU.
bool checks_bounds();

}  // namespace tfdml
