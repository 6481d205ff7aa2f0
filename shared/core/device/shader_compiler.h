#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "device/adapter.h"

namespace tfdml {

// Turns a self-contained HLSL 2018 compute shader into signed DXIL (shader model 6.0) or SPIR-V,
// through the disk cache. The macro VULKAN is 1 or 0. Threads may compile at the same time.
std::vector<std::byte> compile_shader(const std::string& source, Api api);

// Names the DXC in use.
std::string shader_compiler_version();

}  // namespace tfdml
