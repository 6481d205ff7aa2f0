#pragma once

#include <span>

#include "device/device.h"
#include "device/vulkan/api.h"

namespace tfdml::vulkan {

// What all shaders share: set 0 is `heaps[]`, and set 1 is one buffer of parameters.
struct Layouts {
  static constexpr uint32_t kHeapsSet = 0;
  static constexpr uint32_t kParametersSet = 1;

  Layouts(const LogicalDevice& device, uint32_t heap_slots);

  Owned<VkDescriptorSetLayout> heaps;
  Owned<VkDescriptorSetLayout> parameters;
  Owned<VkPipelineLayout> pipeline;
};

// A set with one binding. It has a pool of its own, so that threads need no lock.
class DescriptorSet {
 public:
  DescriptorSet() = default;
  DescriptorSet(const LogicalDevice& device, VkDescriptorSetLayout layout, VkDescriptorType type,
                uint32_t count);

  void write(const LogicalDevice& device, std::span<const VkDescriptorBufferInfo> buffers);
  VkDescriptorSet get() const { return set_; }

 private:
  VkDescriptorType type_{};
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

class VulkanBuffer final : public Buffer {
 public:
  VulkanBuffer(const LogicalDevice& device, const Layouts& layouts, BufferKind kind, size_t bytes,
               size_t allocated_bytes);

  size_t size() const override { return size_; }
  std::byte* mapped() const override { return mapped_; }

  BufferKind kind() const { return kind_; }
  VkBuffer handle() const { return buffer_.get(); }
  // Null unless the buffer can hold parameters.
  VkDescriptorSet parameter_set() const { return parameter_set_.get(); }

 private:
  BufferKind kind_;
  size_t size_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  DescriptorSet parameter_set_;
  std::byte* mapped_ = nullptr;
};

class VulkanPipeline final : public Pipeline {
 public:
  VulkanPipeline(const LogicalDevice& device, const Layouts& layouts,
                 std::span<const std::byte> code);

  VkPipeline handle() const { return pipeline_.get(); }

 private:
  Owned<VkPipeline> pipeline_;
};

}  // namespace tfdml::vulkan
