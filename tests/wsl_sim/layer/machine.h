// The simulated hardware, which libdxcore.so and libd3d12.so share.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vkd3d_object.h"

namespace wsl_sim {

struct Gpu {
  std::string name;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t driver_version = 0;
  uint64_t memory_bytes = 0;
  uint64_t max_view_bytes = 0;  // A limit of vkd3d on this Vulkan device, not of Direct3D 12.
  bool hardware = true;
  bool integrated = false;
  VkPhysicalDevice vulkan_device = VK_NULL_HANDLE;
};

struct Machine {
  vkd3d_instance* vkd3d = nullptr;
  std::vector<Gpu> gpus;  // Fastest first. A GPU's LUID is its index.
};

// Has one GPU: the host's best Vulkan device.
const Machine& machine();

// An event for vkd3d that runs `action`, once, when it is signalled.
HANDLE make_vkd3d_event(std::function<void()> action);

}  // namespace wsl_sim
