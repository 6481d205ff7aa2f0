#include "machine.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <sstream>

namespace wsl_sim {
namespace {

// 32.0.15.6094, which is recent in the numbering of every vendor.
constexpr uint64_t kDriverVersion = (32ULL << 48) | (15ULL << 16) | 6094ULL;

HRESULT signal_event(HANDLE event) {
  const std::unique_ptr<std::function<void()>> action(static_cast<std::function<void()>*>(event));
  (*action)();
  return S_OK;
}

VkPhysicalDeviceProperties properties_of(VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(device, &properties);
  return properties;
}

int speed_rank(VkPhysicalDevice device) {
  switch (properties_of(device).deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return 0;
    default:
      return 1;
  }
}

uint64_t local_memory_bytes(VkPhysicalDevice device) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  uint64_t largest = 0;
  for (uint32_t heap = 0; heap < memory.memoryHeapCount; ++heap) {
    if ((memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) {
      largest = std::max(largest, memory.memoryHeaps[heap].size);
    }
  }
  return largest;
}

Gpu describe(VkPhysicalDevice device) {
  const VkPhysicalDeviceProperties properties = properties_of(device);
  return {.name = properties.deviceName,
          .vendor_id = properties.vendorID,
          .device_id = properties.deviceID,
          .driver_version = kDriverVersion,
          .memory_bytes = local_memory_bytes(device),
          .max_view_bytes = sizeof(uint32_t) * properties.limits.maxTexelBufferElements,
          .vulkan_device = device};
}

// ci/wsl-sim writes one line for each GPU.
std::vector<Gpu> parse_gpus(const char* description, const Gpu& host) {
  std::vector<Gpu> gpus;
  std::istringstream lines(description);
  Gpu gpu = host;
  int defect = 0;
  uint64_t memory_bytes = 0;
  while (lines >> gpu.vendor_id >> gpu.device_id >> gpu.driver_version >> gpu.hardware >>
             gpu.integrated >> defect >> memory_bytes &&
         std::getline(lines >> std::ws, gpu.name)) {
    gpu.defect = static_cast<Defect>(defect);
    gpu.memory_bytes = memory_bytes == 0 ? host.memory_bytes : memory_bytes;
    gpus.push_back(gpu);
  }
  return gpus;
}

Machine start_machine() {
  const vkd3d_application_info application{.type = VKD3D_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .api_version = VKD3D_API_VERSION_2_0};
  const vkd3d_instance_create_info info{.type = VKD3D_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                        .next = &application,
                                        .pfn_signal_event = signal_event,
                                        .wchar_size = sizeof(WCHAR)};
  Machine started;
  uint32_t count = 0;
  if (SUCCEEDED(vkd3d_create_instance(&info, &started.vkd3d))) {
    vkEnumeratePhysicalDevices(vkd3d_instance_get_vk_instance(started.vkd3d), &count, nullptr);
  }
  if (count == 0) {
    abort_with("the host has no Vulkan device; mesa-vulkan-drivers supplies one in software");
  }
  std::vector<VkPhysicalDevice> devices(count);
  vkEnumeratePhysicalDevices(vkd3d_instance_get_vk_instance(started.vkd3d), &count, devices.data());
  const Gpu host = describe(*std::ranges::max_element(devices, {}, speed_rank));
  const char* description = std::getenv("WSL_SIM_ADAPTERS");
  started.gpus = description == nullptr ? std::vector{host} : parse_gpus(description, host);
  return started;
}

}  // namespace

const Machine& machine() {
  // Never destroyed, because other threads may still call in while the process exits.
  static const Machine* const started = new Machine(start_machine());
  return *started;
}

std::atomic<uint64_t>& resident_bytes() {
  static std::atomic<uint64_t> bytes = 0;
  return bytes;
}

void hide_absent_features(const Gpu& gpu, D3D12_FEATURE feature, void* answer) {
  if (gpu.defect == Defect::no_shader_model_6 && feature == D3D12_FEATURE_SHADER_MODEL) {
    static_cast<D3D12_FEATURE_DATA_SHADER_MODEL*>(answer)->HighestShaderModel =
        D3D_SHADER_MODEL_5_1;
  }
  if (gpu.defect == Defect::no_int64 && feature == D3D12_FEATURE_D3D12_OPTIONS1) {
    static_cast<D3D12_FEATURE_DATA_D3D12_OPTIONS1*>(answer)->Int64ShaderOps = FALSE;
  }
}

HANDLE make_vkd3d_event(std::function<void()> action) {
  return new std::function<void()>(std::move(action));
}

}  // namespace wsl_sim
