#pragma once

#include <vector>

#include "device/device.h"
#include "device/vulkan/api.h"

namespace tfdml::vulkan {

class VulkanCommandList final : public CommandList {
 public:
  VulkanCommandList(const LogicalDevice& device, VkPipelineLayout layout, VkDescriptorSet heaps,
                    uint32_t max_timestamps);

  void begin() override;
  void dispatch(const Pipeline& pipeline, BufferOffset parameters, uint32_t groups_x,
                uint32_t groups_y) override;
  void copy(BufferOffset target, BufferOffset source, size_t bytes) override;
  void barrier() override;
  void timestamp() override;
  void end() override;
  std::vector<double> timestamps_in_seconds() override;

  VkCommandBuffer closed_list() const;

 private:
  static constexpr VkPipelineStageFlags kDispatches = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  static constexpr VkPipelineStageFlags kCopies = VK_PIPELINE_STAGE_TRANSFER_BIT;

  enum class Phase : uint8_t { empty, open, closed };

  // A barrier is recorded only when a command needs it, and names only the stages involved.
  struct Recording {
    VkPipelineStageFlags since_barrier = 0;
    // Earlier lists may have done anything.
    VkPipelineStageFlags next_dispatch_awaits = kDispatches | kCopies;
    VkPipelineStageFlags next_copy_awaits = kDispatches | kCopies;
    bool wrote_readback = false;
    VkPipeline pipeline = VK_NULL_HANDLE;
    uint32_t timestamps = 0;
  };

  void record_barrier(VkPipelineStageFlags earlier, VkPipelineStageFlags later,
                      VkAccessFlags later_access);

  const LogicalDevice& device_;
  VkPipelineLayout layout_;
  VkDescriptorSet heaps_;
  uint32_t max_timestamps_;
  Owned<VkQueryPool> queries_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Phase phase_ = Phase::empty;
  Recording recording_;
};

}  // namespace tfdml::vulkan
