#include "device/vulkan/command_list.h"

#include "base/error.h"
#include "device/common.h"
#include "device/vulkan/resources.h"

namespace tfdml::vulkan {

VulkanCommandList::VulkanCommandList(const LogicalDevice& device, VkPipelineLayout layout,
                                     VkDescriptorSet heaps, uint32_t max_timestamps)
    : device_(device), layout_(layout), heaps_(heaps), max_timestamps_(max_timestamps) {
  pool_ = create(device, device.vkCreateCommandPool, device.vkDestroyCommandPool,
                 {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                  .queueFamilyIndex = device.queue_family},
                 "create a command pool");
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  check(device.vkAllocateCommandBuffers(device.handle, &info, &commands_), "create a command list");
  if (max_timestamps > 0) {
    queries_ = create(device, device.vkCreateQueryPool, device.vkDestroyQueryPool,
                      {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                       .queryType = VK_QUERY_TYPE_TIMESTAMP,
                       .queryCount = max_timestamps},
                      "create a query pool");
  }
}

void VulkanCommandList::begin() {
  phase_ = Phase::empty;
  check(device_.vkResetCommandPool(device_.handle, pool_.get(), 0), "reset a command list");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(device_.vkBeginCommandBuffer(commands_, &info), "open a command list");
  phase_ = Phase::open;
  recording_ = {};
}

void VulkanCommandList::dispatch(const Pipeline& pipeline, BufferOffset parameters,
                                 uint32_t groups_x, uint32_t groups_y) {
  expect(phase_ == Phase::open, "a dispatch on a closed list");
  const auto& buffer = static_cast<const VulkanBuffer&>(*parameters.buffer);
  check_dispatch(buffer.kind(), parameters, groups_x, groups_y);
  if (groups_x == 0 || groups_y == 0) {
    return;
  }
  if (const VkPipelineStageFlags earlier = std::exchange(recording_.next_dispatch_awaits, 0)) {
    // Only copies write parameters, so a chain of dispatches keeps the constant cache.
    const VkAccessFlags uniforms = (earlier & kCopies) != 0 ? VK_ACCESS_UNIFORM_READ_BIT : 0;
    record_barrier(earlier, kDispatches,
                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | uniforms);
  }
  recording_.since_barrier |= kDispatches;

  constexpr VkPipelineBindPoint kCompute = VK_PIPELINE_BIND_POINT_COMPUTE;
  if (recording_.pipeline == VK_NULL_HANDLE) {
    device_.vkCmdBindDescriptorSets(commands_, kCompute, layout_, Layouts::kHeapsSet, 1, &heaps_, 0,
                                    nullptr);
  }
  VkPipeline handle = static_cast<const VulkanPipeline&>(pipeline).handle();
  if (handle != recording_.pipeline) {
    device_.vkCmdBindPipeline(commands_, kCompute, handle);
    recording_.pipeline = handle;
  }
  VkDescriptorSet set = buffer.parameter_set();
  const auto offset = static_cast<uint32_t>(parameters.offset);
  device_.vkCmdBindDescriptorSets(commands_, kCompute, layout_, Layouts::kParametersSet, 1, &set, 1,
                                  &offset);
  device_.vkCmdDispatch(commands_, groups_x, groups_y, 1);
}

void VulkanCommandList::copy(BufferOffset target, BufferOffset source, size_t bytes) {
  expect(phase_ == Phase::open, "a copy on a closed list");
  const auto& to = static_cast<const VulkanBuffer&>(*target.buffer);
  const auto& from = static_cast<const VulkanBuffer&>(*source.buffer);
  check_copy(to.kind(), target, from.kind(), source, bytes);
  if (bytes == 0) {
    return;
  }
  if (const VkPipelineStageFlags earlier = std::exchange(recording_.next_copy_awaits, 0)) {
    record_barrier(earlier, kCopies, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  }
  recording_.since_barrier |= kCopies;
  recording_.wrote_readback |= to.kind() == BufferKind::readback;
  const VkBufferCopy region{.srcOffset = source.offset, .dstOffset = target.offset, .size = bytes};
  device_.vkCmdCopyBuffer(commands_, from.handle(), to.handle(), 1, &region);
}

void VulkanCommandList::barrier() {
  recording_.next_dispatch_awaits |= recording_.since_barrier;
  recording_.next_copy_awaits |= recording_.since_barrier;
  recording_.since_barrier = 0;
}

void VulkanCommandList::timestamp() {
  expect(phase_ == Phase::open, "a timestamp on a closed list");
  expect(recording_.timestamps < max_timestamps_, "more than ", max_timestamps_, " timestamps");
  if (recording_.timestamps == 0) {
    device_.vkCmdResetQueryPool(commands_, queries_.get(), 0, max_timestamps_);
  }
  device_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                              recording_.timestamps++);
}

void VulkanCommandList::end() {
  expect(phase_ == Phase::open, "a list was closed twice");
  if (recording_.wrote_readback) {
    record_barrier(kCopies, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  }
  phase_ = Phase::empty;
  check(device_.vkEndCommandBuffer(commands_), "record a command list");
  phase_ = Phase::closed;
}

std::vector<double> VulkanCommandList::timestamps_in_seconds() {
  std::vector<uint64_t> ticks(recording_.timestamps);
  if (ticks.empty()) {
    return {};
  }
  check(device_.vkGetQueryPoolResults(device_.handle, queries_.get(), 0, recording_.timestamps,
                                      ticks.size() * sizeof(uint64_t), ticks.data(),
                                      sizeof(uint64_t), VK_QUERY_RESULT_64_BIT),
        "read timestamps");
  std::vector<double> seconds;
  seconds.reserve(ticks.size());
  for (const uint64_t tick : ticks) {
    seconds.push_back(static_cast<double>(tick) * device_.seconds_per_tick);
  }
  return seconds;
}

VkCommandBuffer VulkanCommandList::closed_list() const {
  expect(phase_ == Phase::closed, "a list was submitted before its end");
  return commands_;
}

void VulkanCommandList::record_barrier(VkPipelineStageFlags earlier, VkPipelineStageFlags later,
                                       VkAccessFlags later_access) {
  VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .dstAccessMask = later_access};
  if ((earlier & kDispatches) != 0) {
    memory.srcAccessMask |= VK_ACCESS_SHADER_WRITE_BIT;
  }
  if ((earlier & kCopies) != 0) {
    memory.srcAccessMask |= VK_ACCESS_TRANSFER_WRITE_BIT;
  }
  device_.vkCmdPipelineBarrier(commands_, earlier, later, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace tfdml::vulkan
