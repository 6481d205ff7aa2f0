// Vulkan's entry points, found at run time, and ownership of its handles.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <utility>

namespace tfdml::vulkan {

// `action` completes "could not …".
[[noreturn]] void fail_with(VkResult result, const char* action);

inline void check(VkResult result, const char* action) {
  if (result < VK_SUCCESS) {
    fail_with(result, action);
  }
}

#define TFDML_INSTANCE_FUNCTIONS(X)       \
  X(vkCreateDevice)                       \
  X(vkEnumerateDeviceExtensionProperties) \
  X(vkEnumeratePhysicalDevices)           \
  X(vkGetDeviceProcAddr)                  \
  X(vkGetPhysicalDeviceFeatures)          \
  X(vkGetPhysicalDeviceMemoryProperties)  \
  X(vkGetPhysicalDeviceMemoryProperties2) \
  X(vkGetPhysicalDeviceProperties)        \
  X(vkGetPhysicalDeviceProperties2)       \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define TFDML_DEVICE_FUNCTIONS(X)  \
  X(vkAllocateCommandBuffers)      \
  X(vkAllocateDescriptorSets)      \
  X(vkAllocateMemory)              \
  X(vkBeginCommandBuffer)          \
  X(vkBindBufferMemory)            \
  X(vkCmdBindDescriptorSets)       \
  X(vkCmdBindPipeline)             \
  X(vkCmdCopyBuffer)               \
  X(vkCmdDispatch)                 \
  X(vkCmdPipelineBarrier)          \
  X(vkCmdResetQueryPool)           \
  X(vkCmdWriteTimestamp)           \
  X(vkCreateBuffer)                \
  X(vkCreateCommandPool)           \
  X(vkCreateComputePipelines)      \
  X(vkCreateDescriptorPool)        \
  X(vkCreateDescriptorSetLayout)   \
  X(vkCreatePipelineLayout)        \
  X(vkCreateQueryPool)             \
  X(vkCreateSemaphore)             \
  X(vkCreateShaderModule)          \
  X(vkDestroyBuffer)               \
  X(vkDestroyCommandPool)          \
  X(vkDestroyDescriptorPool)       \
  X(vkDestroyDescriptorSetLayout)  \
  X(vkDestroyDevice)               \
  X(vkDestroyPipeline)             \
  X(vkDestroyPipelineLayout)       \
  X(vkDestroyQueryPool)            \
  X(vkDestroySemaphore)            \
  X(vkDestroyShaderModule)         \
  X(vkDeviceWaitIdle)              \
  X(vkEndCommandBuffer)            \
  X(vkFreeMemory)                  \
  X(vkGetBufferMemoryRequirements) \
  X(vkGetDeviceQueue)              \
  X(vkGetQueryPoolResults)         \
  X(vkGetSemaphoreCounterValueKHR) \
  X(vkMapMemory)                   \
  X(vkQueueSubmit)                 \
  X(vkResetCommandPool)            \
  X(vkUpdateDescriptorSets)        \
  X(vkWaitSemaphoresKHR)

#define TFDML_DECLARE_FUNCTION(name) PFN_##name name = nullptr;

// Never destroyed, like the backend that holds it.
struct Instance {
  Instance();

  VkInstance handle = VK_NULL_HANDLE;
  TFDML_INSTANCE_FUNCTIONS(TFDML_DECLARE_FUNCTION)
};

// Its functions come from the driver itself, which spares each command the loader's dispatch.
struct LogicalDevice {
  LogicalDevice(const Instance& instance, VkPhysicalDevice physical, uint32_t queue_family);
  ~LogicalDevice();
  LogicalDevice(const LogicalDevice&) = delete;
  LogicalDevice& operator=(const LogicalDevice&) = delete;

  VkDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family;
  VkPhysicalDeviceMemoryProperties memory{};
  double seconds_per_tick = 0;
  TFDML_DEVICE_FUNCTIONS(TFDML_DECLARE_FUNCTION)
};

#undef TFDML_DECLARE_FUNCTION

// A handle that is destroyed with its owner.
template <typename Handle>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) {
      destroy_(device_, handle_, nullptr);
    }
  }

  Handle get() const { return handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

template <typename Handle, typename Info>
Owned<Handle> create(const LogicalDevice& device,
                     VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                               Handle*),
                     typename Owned<Handle>::Destroy destroy, const Info& info,
                     const char* action) {
  Handle handle = VK_NULL_HANDLE;
  check(make(device.handle, &info, nullptr, &handle), action);
  return {device.handle, handle, destroy};
}

}  // namespace tfdml::vulkan
