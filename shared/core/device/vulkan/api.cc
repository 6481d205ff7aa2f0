#include "device/vulkan/api.h"

#include "base/error.h"
#include "device/common.h"
#include "device/os.h"

namespace tfdml::vulkan {

void fail_with(VkResult result, const char* action) {
  const std::string failure = cat("Vulkan could not ", action, ": ");
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
      fail(ErrorCode::resource_exhausted, failure, "out of memory");
    case VK_ERROR_DEVICE_LOST:
      fail_for_good(failure + "the device was lost");
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      fail(ErrorCode::unavailable, failure, "no driver for Vulkan 1.1 or later is installed");
    case VK_ERROR_INITIALIZATION_FAILED:
      fail(ErrorCode::unavailable, failure, "no driver could start");
    default:
      fail(ErrorCode::internal, failure, "error ", static_cast<int>(result));
  }
}

Instance::Instance() {
  const SharedLibrary loader = os::load_vulkan();
  const auto create_instance = find_function<PFN_vkCreateInstance>(loader, "vkCreateInstance");
  const auto find = find_function<PFN_vkGetInstanceProcAddr>(loader, "vkGetInstanceProcAddr");

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "tfdml",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  check(create_instance(&info, nullptr, &handle), "start");

#define TFDML_LOAD(name) name = reinterpret_cast<PFN_##name>(find(handle, #name));
  TFDML_INSTANCE_FUNCTIONS(TFDML_LOAD)
#undef TFDML_LOAD
}

LogicalDevice::LogicalDevice(const Instance& instance, VkPhysicalDevice physical,
                             uint32_t queue_family)
    : queue_family(queue_family) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  // robustBufferAccess stays off: it puts a bounds check on every load.
  const VkPhysicalDeviceFeatures features{.shaderStorageBufferArrayDynamicIndexing = VK_TRUE,
                                          .shaderInt64 = VK_TRUE};
  const VkPhysicalDeviceTimelineSemaphoreFeatures timeline{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
      .timelineSemaphore = VK_TRUE};
  const char* const extension = VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &timeline,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension,
                                .pEnabledFeatures = &features};
  check(instance.vkCreateDevice(physical, &info, nullptr, &handle), "create a device");

#define TFDML_LOAD(name) \
  name = reinterpret_cast<PFN_##name>(instance.vkGetDeviceProcAddr(handle, #name));
  TFDML_DEVICE_FUNCTIONS(TFDML_LOAD)
#undef TFDML_LOAD

  instance.vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  VkPhysicalDeviceProperties properties{};
  instance.vkGetPhysicalDeviceProperties(physical, &properties);
  seconds_per_tick = properties.limits.timestampPeriod * 1e-9;
}

LogicalDevice::~LogicalDevice() {
  vkDestroyDevice(handle, nullptr);
}

}  // namespace tfdml::vulkan
