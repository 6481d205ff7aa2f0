#pragma once

#include "machine.h"

namespace wsl_sim {

// With a null `result`, only tests whether the device could be created.
HRESULT create_device(const Gpu& gpu, D3D_FEATURE_LEVEL level, REFIID iid, void** result);

}  // namespace wsl_sim
