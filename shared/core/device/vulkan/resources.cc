#include "device/vulkan/resources.h"

#include <array>
#include <cstring>
#include <vector>

#include "base/error.h"

namespace tfdml::vulkan {
namespace {

Owned<VkDescriptorSetLayout> create_set_layout(const LogicalDevice& device, VkDescriptorType type,
                                               uint32_t count) {
  const VkDescriptorSetLayoutBinding binding{
      .descriptorType = type, .descriptorCount = count, .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  return create(device, device.vkCreateDescriptorSetLayout, device.vkDestroyDescriptorSetLayout,
                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                 .bindingCount = 1,
                 .pBindings = &binding},
                "create a descriptor set layout");
}

struct BufferTraits {
  VkBufferUsageFlags usage;
  VkMemoryPropertyFlags required;
  VkMemoryPropertyFlags preferred;
};

BufferTraits traits_of(BufferKind kind) {
  constexpr VkMemoryPropertyFlags kMapped =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  switch (kind) {
    case BufferKind::heap:
      return {VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                  VK_BUFFER_USAGE_TRANSFER_DST_BIT,
              VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    case BufferKind::parameters:
      return {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
              VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    case BufferKind::upload:
      return {VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT, kMapped};
    case BufferKind::readback:
      return {VK_BUFFER_USAGE_TRANSFER_DST_BIT, kMapped, VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
  }
  fail(ErrorCode::internal, "unknown kind of buffer");
}

// Drivers list the plainest types first, so the first match wastes no scarce memory.
uint32_t choose_memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed_types,
                            const BufferTraits& traits) {
  for (const VkMemoryPropertyFlags wanted : {traits.required | traits.preferred, traits.required}) {
    for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const bool allowed = (allowed_types & (1U << type)) != 0;
      if (allowed && (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
        return type;
      }
    }
  }
  fail(ErrorCode::internal, "the Vulkan driver has no memory type for a buffer");
}

}  // namespace

Layouts::Layouts(const LogicalDevice& device, uint32_t heap_slots)
    : heaps(create_set_layout(device, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, heap_slots)),
      parameters(create_set_layout(device, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1)) {
  const std::array sets{heaps.get(), parameters.get()};
  pipeline = create(device, device.vkCreatePipelineLayout, device.vkDestroyPipelineLayout,
                    {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                     .setLayoutCount = sets.size(),
                     .pSetLayouts = sets.data()},
                    "create a pipeline layout");
}

DescriptorSet::DescriptorSet(const LogicalDevice& device, VkDescriptorSetLayout layout,
                             VkDescriptorType type, uint32_t count)
    : type_(type) {
  const VkDescriptorPoolSize size{type, count};
  pool_ = create(device, device.vkCreateDescriptorPool, device.vkDestroyDescriptorPool,
                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                  .maxSets = 1,
                  .poolSizeCount = 1,
                  .pPoolSizes = &size},
                 "create a descriptor pool");
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool_.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  check(device.vkAllocateDescriptorSets(device.handle, &info, &set_), "allocate a descriptor set");
}

void DescriptorSet::write(const LogicalDevice& device,
                          std::span<const VkDescriptorBufferInfo> buffers) {
  const VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstSet = set_,
                                    .descriptorCount = static_cast<uint32_t>(buffers.size()),
                                    .descriptorType = type_,
                                    .pBufferInfo = buffers.data()};
  device.vkUpdateDescriptorSets(device.handle, 1, &update, 0, nullptr);
}

VulkanBuffer::VulkanBuffer(const LogicalDevice& device, const Layouts& layouts, BufferKind kind,
                           size_t bytes, size_t allocated_bytes)
    : kind_(kind), size_(bytes) {
  const BufferTraits traits = traits_of(kind);
  const std::string action = cat("allocate ", bytes, " bytes");
  buffer_ = create(device, device.vkCreateBuffer, device.vkDestroyBuffer,
                   {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                    .size = allocated_bytes,
                    .usage = traits.usage},
                   action.c_str());
  VkMemoryRequirements needs{};
  device.vkGetBufferMemoryRequirements(device.handle, handle(), &needs);
  memory_ =
      create(device, device.vkAllocateMemory, device.vkFreeMemory,
             {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
              .allocationSize = needs.size,
              .memoryTypeIndex = choose_memory_type(device.memory, needs.memoryTypeBits, traits)},
             action.c_str());
  check(device.vkBindBufferMemory(device.handle, handle(), memory_.get(), 0), action.c_str());

  if ((traits.required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0) {
    void* memory = nullptr;
    check(device.vkMapMemory(device.handle, memory_.get(), 0, VK_WHOLE_SIZE, 0, &memory),
          "map a buffer");
    mapped_ = static_cast<std::byte*>(memory);
  }
  if ((traits.usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) != 0 && bytes >= kParameterWindowBytes) {
    parameter_set_ = DescriptorSet(device, layouts.parameters.get(),
                                   VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1);
    const VkDescriptorBufferInfo window{handle(), 0, kParameterWindowBytes};
    parameter_set_.write(device, {&window, 1});
  }
}

VulkanPipeline::VulkanPipeline(const LogicalDevice& device, const Layouts& layouts,
                               std::span<const std::byte> code) {
  expect(!code.empty() && code.size() % sizeof(uint32_t) == 0, "SPIR-V of ", code.size(), " bytes");
  std::vector<uint32_t> words(code.size() / sizeof(uint32_t));
  std::memcpy(words.data(), code.data(), code.size());
  const auto shader = create(device, device.vkCreateShaderModule, device.vkDestroyShaderModule,
                             {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                              .codeSize = code.size(),
                              .pCode = words.data()},
                             "load a shader");
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = shader.get(),
                .pName = "main"},
      .layout = layouts.pipeline.get()};
  // Drivers keep their own disk cache, and without a VkPipelineCache threads share no lock.
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(
      device.vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "create a pipeline");
  pipeline_ = {device.handle, pipeline, device.vkDestroyPipeline};
}

}  // namespace tfdml::vulkan
