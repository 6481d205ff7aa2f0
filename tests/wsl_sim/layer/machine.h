// The simulated hardware, which libdxcore.so and libd3d12.so share.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vkd3d_object.h"

namespace wsl_sim {

// What is wrong with a GPU's driver. ci/simulation/machine.py lists these in the same order.
enum class Defect : uint8_t { none, no_device, crash, no_shader_model_6, no_int64, no_pipelines };

struct Gpu {
  std::string name;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t driver_version = 0;
  uint64_t memory_bytes = 0;    // Its budget, beyond which no buffer is created.
  uint64_t max_view_bytes = 0;  // A limit of vkd3d on this Vulkan device, not of Direct3D 12.
  bool hardware = true;
  bool integrated = false;
  Defect defect = Defect::none;
  VkPhysicalDevice vulkan_device = VK_NULL_HANDLE;
};

struct Machine {
  vkd3d_instance* vkd3d = nullptr;
  std::vector<Gpu> gpus;  // Fastest first. A GPU's LUID is its index.
};

// Has the GPUs of WSL_SIM_ADAPTERS, or else one. The host's best Vulkan device is behind them all.
const Machine& machine();

// The bytes of all buffers that count against a budget. The GPUs share one total.
std::atomic<uint64_t>& resident_bytes();

// Takes what the GPU's driver lacks out of an answer of CheckFeatureSupport.
void hide_absent_features(const Gpu& gpu, D3D12_FEATURE feature, void* answer);

// An event for vkd3d that runs `action`, once, when it is signalled.
HANDLE make_vkd3d_event(std::function<void()> action);

}  // namespace wsl_sim
