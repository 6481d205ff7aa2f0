#include "device/vulkan/device.h"

#include <atomic>
#include <limits>
#include <vector>

#include "base/error.h"
#include "device/common.h"
#include "device/vulkan/command_list.h"
#include "device/vulkan/resources.h"

namespace tfdml::vulkan {
namespace {

Owned<VkSemaphore> create_timeline(const LogicalDevice& device) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  return create(device, device.vkCreateSemaphore, device.vkDestroySemaphore,
                {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type},
                "create a semaphore");
}

class VulkanDevice final : public Device {
 public:
  VulkanDevice(const Instance& instance, VkPhysicalDevice physical, uint32_t queue_family,
               const DeviceLimits& limits)
      : limits_(limits),
        device_(instance, physical, queue_family),
        layouts_(device_, limits.heap_slots),
        heaps_(device_, layouts_.heaps.get(), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, limits.heap_slots),
        placeholder_(device_, layouts_, BufferKind::heap, 0,
                     allocation_bytes(BufferKind::heap, 0, limits)),
        timeline_(create_timeline(device_)) {
    device_.vkGetDeviceQueue(device_.handle, queue_family, 0, &queue_);
    bind_heaps({});
  }

  ~VulkanDevice() override { device_.vkDeviceWaitIdle(device_.handle); }

  const DeviceLimits& limits() const override { return limits_; }

  std::unique_ptr<Buffer> create_buffer(BufferKind kind, size_t bytes) override {
    check_not_forked();
    return std::make_unique<VulkanBuffer>(device_, layouts_, kind, bytes,
                                          allocation_bytes(kind, bytes, limits_));
  }

  std::unique_ptr<Pipeline> create_pipeline(std::span<const std::byte> code) override {
    check_not_forked();
    return std::make_unique<VulkanPipeline>(device_, layouts_, code);
  }

  std::unique_ptr<CommandList> create_command_list(uint32_t max_timestamps) override {
    check_not_forked();
    return std::make_unique<VulkanCommandList>(device_, layouts_.pipeline.get(), heaps_.get(),
                                               max_timestamps);
  }

  void bind_heaps(std::span<Buffer* const> heaps) override {
    expect(heaps.size() <= limits_.heap_slots, heaps.size(), " heaps for ", limits_.heap_slots,
           " slots");
    std::vector<VkDescriptorBufferInfo> slots(limits_.heap_slots,
                                              {placeholder_.handle(), 0, VK_WHOLE_SIZE});
    for (size_t slot = 0; slot < heaps.size(); ++slot) {
      if (const auto* heap = static_cast<const VulkanBuffer*>(heaps[slot])) {
        expect(heap->kind() == BufferKind::heap, "slot ", slot, " was not given a heap");
        slots[slot].buffer = heap->handle();
      }
    }
    heaps_.write(device_, slots);
  }

  Ticket submit(std::span<CommandList* const> lists) override {
    check_not_forked();
    std::vector<VkCommandBuffer> commands;
    for (CommandList* list : lists) {
      commands.push_back(static_cast<VulkanCommandList*>(list)->closed_list());
    }
    VkSemaphore timeline = timeline_.get();
    const Ticket ticket = submitted_ + 1;
    const VkTimelineSemaphoreSubmitInfo signal{
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &ticket};
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .pNext = &signal,
                            .commandBufferCount = static_cast<uint32_t>(commands.size()),
                            .pCommandBuffers = commands.data(),
                            .signalSemaphoreCount = 1,
                            .pSignalSemaphores = &timeline};
    check(device_.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submit work");
    submitted_ = ticket;
    return ticket;
  }

  Ticket completed() override {
    Ticket ticket = 0;
    check(device_.vkGetSemaphoreCounterValueKHR(device_.handle, timeline_.get(), &ticket),
          "finish its work");
    return ticket;
  }

  void wait(Ticket ticket) override {
    check_not_forked();
    expect(ticket <= submitted_, "a wait for ticket ", ticket, ", which was never issued");
    if (spin_until([&] { return completed() >= ticket; })) {
      return;
    }
    VkSemaphore timeline = timeline_.get();
    const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                   .semaphoreCount = 1,
                                   .pSemaphores = &timeline,
                                   .pValues = &ticket};
    check(device_.vkWaitSemaphoresKHR(device_.handle, &info, std::numeric_limits<uint64_t>::max()),
          "finish its work");
  }

 private:
  DeviceLimits limits_;
  LogicalDevice device_;
  Layouts layouts_;
  DescriptorSet heaps_;
  VulkanBuffer placeholder_;  // Fills the unused slots, which must all be valid.
  Owned<VkSemaphore> timeline_;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::atomic<Ticket> submitted_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_device(const Instance& instance, VkPhysicalDevice physical,
                                    uint32_t queue_family, const DeviceLimits& limits) {
  return std::make_unique<VulkanDevice>(instance, physical, queue_family, limits);
}

}  // namespace tfdml::vulkan
