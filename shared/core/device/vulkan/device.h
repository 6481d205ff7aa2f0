#pragma once

#include <memory>

#include "device/device.h"
#include "device/vulkan/api.h"

namespace tfdml::vulkan {

std::unique_ptr<Device> make_device(const Instance& instance, VkPhysicalDevice physical,
                                    uint32_t queue_family, const DeviceLimits& limits);

}  // namespace tfdml::vulkan
