// Finds and judges Vulkan's physical devices, without opening any.
#include "device/backend.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <tuple>

#include "base/error.h"
#include "device/common.h"
#include "device/vulkan/api.h"
#include "device/vulkan/device.h"

namespace tfdml {
namespace vulkan {
namespace {

class PhysicalDevice {
 public:
  PhysicalDevice(const Instance& instance, VkPhysicalDevice handle)
      : instance_(instance), handle_(handle) {
    instance.vkGetPhysicalDeviceProperties(handle, &properties_);
    uint32_t count = 0;
    check(instance.vkEnumerateDeviceExtensionProperties(handle, nullptr, &count, nullptr),
          "list extensions");
    extensions_.resize(count);
    check(
        instance.vkEnumerateDeviceExtensionProperties(handle, nullptr, &count, extensions_.data()),
        "list extensions");
  }

  Adapter describe(uint32_t index) const {
    return {.api = Api::vulkan,
            .api_index = index,
            .name = properties_.deviceName,
            .vendor_id = properties_.vendorID,
            .device_id = properties_.deviceID,
            .driver_version = driver_version(),
            .memory_bytes = memory_bytes(),
            .software = properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
            .integrated = properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU};
  }

  std::string find_shortcoming() const {
    if (!is_version_1_1()) {
      return "its driver lacks Vulkan 1.1";
    }
    if (!has_extension(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME)) {
      return "its driver lacks " VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME;
    }
    VkPhysicalDeviceFeatures features{};
    instance_.vkGetPhysicalDeviceFeatures(handle_, &features);
    if (features.shaderInt64 == VK_FALSE) {
      return "its driver lacks 64-bit integers in shaders (shaderInt64)";
    }
    if (features.shaderStorageBufferArrayDynamicIndexing == VK_FALSE) {
      return "its driver lacks shaderStorageBufferArrayDynamicIndexing";
    }
    return compute_family() ? "" : "it has no compute queue";
  }

  std::unique_ptr<Device> open() const {
    const std::optional<uint32_t> family = compute_family();
    if (!family) {
      fail(ErrorCode::unavailable, properties_.deviceName, " has no compute queue");
    }
    return make_device(instance_, handle_, *family, limits());
  }

 private:
  bool is_version_1_1() const { return properties_.apiVersion >= VK_API_VERSION_1_1; }

  bool has_extension(std::string_view name) const {
    return std::ranges::any_of(extensions_, [&](const VkExtensionProperties& extension) {
      return name == extension.extensionName;
    });
  }

  // `details` is a structure that extends VkPhysicalDeviceProperties2.
  void query_properties(void* details) const {
    VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           .pNext = details};
    instance_.vkGetPhysicalDeviceProperties2(handle_, &properties);
  }

  // Each vendor packs the version number in its own way, so the driver's text is better.
  std::string driver_version() const {
    if (!has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
      return cat(properties_.driverVersion);
    }
    VkPhysicalDeviceDriverProperties driver{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    query_properties(&driver);
    return driver.driverInfo;
  }

  uint64_t memory_bytes() const {
    const bool has_budget = has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = has_budget ? &budget : nullptr};
    instance_.vkGetPhysicalDeviceMemoryProperties2(handle_, &memory);

    uint64_t largest = 0;
    for (uint32_t index = 0; index < memory.memoryProperties.memoryHeapCount; ++index) {
      const VkMemoryHeap& heap = memory.memoryProperties.memoryHeaps[index];
      if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) {
        largest = std::max(largest, has_budget ? budget.heapBudget[index] : heap.size);
      }
    }
    return largest;
  }

  std::optional<uint32_t> compute_family() const {
    uint32_t count = 0;
    instance_.vkGetPhysicalDeviceQueueFamilyProperties(handle_, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    instance_.vkGetPhysicalDeviceQueueFamilyProperties(handle_, &count, families.data());
    for (uint32_t index = 0; index < count; ++index) {
      if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) {
        return index;
      }
    }
    return std::nullopt;
  }

  DeviceLimits limits() const {
    VkPhysicalDeviceMaintenance3Properties allocation{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    query_properties(&allocation);
    const VkPhysicalDeviceLimits& device = properties_.limits;
    const auto bytes = std::min<uint64_t>(
        {kMaxBufferBytes, device.maxStorageBufferRange, allocation.maxMemoryAllocationSize});
    // Some drivers give a limit such as 2^31 - 1, which padding would pass.
    constexpr uint64_t kGranularity = 65536;
    return {.heap_slots = std::min({kMaxHeapSlots, device.maxPerStageDescriptorStorageBuffers,
                                    device.maxDescriptorSetStorageBuffers}),
            .max_heap_bytes = bytes / kGranularity * kGranularity};
  }

  const Instance& instance_;
  VkPhysicalDevice handle_;
  VkPhysicalDeviceProperties properties_{};
  std::vector<VkExtensionProperties> extensions_;
};

class VulkanBackend final : public Backend {
 public:
  VulkanBackend() {
    uint32_t count = 0;
    check(instance_.vkEnumeratePhysicalDevices(instance_.handle, &count, nullptr), "list adapters");
    std::vector<VkPhysicalDevice> handles(count);
    check(instance_.vkEnumeratePhysicalDevices(instance_.handle, &count, handles.data()),
          "list adapters");
    for (uint32_t index = 0; index < count; ++index) {
      devices_.emplace_back(instance_, handles[index]);
    }
  }

  // Vulkan has no measure of speed. Among cards of one kind the loader's order stays, because it
  // is the same in every run.
  std::vector<Adapter> list_adapters() override {
    std::vector<Adapter> adapters;
    adapters.reserve(devices_.size());
    for (uint32_t index = 0; index < devices_.size(); ++index) {
      adapters.push_back(devices_[index].describe(index));
    }
    std::ranges::stable_sort(adapters, {}, [](const Adapter& adapter) {
      return std::tuple(adapter.software, adapter.integrated);
    });
    return adapters;
  }

  std::string find_shortcoming(const Adapter& adapter) override {
    return devices_.at(adapter.api_index).find_shortcoming();
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    return devices_.at(adapter.api_index).open();
  }

 private:
  Instance instance_;
  std::vector<PhysicalDevice> devices_;
};

}  // namespace
}  // namespace vulkan

Backend& vulkan_backend() {
  static auto* const backend = new vulkan::VulkanBackend();
  return *backend;
}

}  // namespace tfdml
