#include "recording.h"

#include <algorithm>

#include "device/device.h"

namespace wsl_sim {

Recording::Recording(const DeviceState& device)
    : device_(device), commands_(device.timeline, "a command list") {}

void Recording::depend_on(const std::shared_ptr<Dependency>& dependency) {
  recorded_versions_.try_emplace(dependency, dependency->version());
}

void Recording::set_pipeline(const PipelineState& pipeline) {
  depend_on(pipeline.dependency());
  pipeline_layout_ = pipeline.layout();
}

void Recording::set_root_signature(const RootSignature& root_signature) {
  depend_on(root_signature.dependency());
  if (layout_ != root_signature.layout()) {
    layout_ = root_signature.layout();
    arguments_.assign(layout_->size(), std::nullopt);
  }
}

void Recording::set_descriptor_heap(DescriptorHeap& heap) {
  depend_on(heap.dependency());
  if (descriptor_heap_ == &heap) {
    return;
  }
  descriptor_heap_ = &heap;
  for (size_t parameter = 0; parameter < arguments_.size(); ++parameter) {
    if (layout_->at(parameter).type == D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE) {
      arguments_[parameter].reset();
    }
  }
}

void Recording::set_table(UINT parameter, D3D12_GPU_DESCRIPTOR_HANDLE table) {
  require(descriptor_heap_ != nullptr, "a table is set before its descriptor heap");
  Argument& buffers = argument(parameter, D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE).emplace();
  for (const uint64_t position : layout_->at(parameter).table_positions) {
    const Descriptor descriptor = descriptor_heap_->read(table, position);
    depend_on(descriptor.dependency);
    if (descriptor.buffer && std::ranges::count(buffers, descriptor.buffer) == 0) {
      require(!descriptor.buffer->released(), descriptor.dependency->name(), " views ",
              descriptor.buffer->name(), " that was released");
      depend_on(descriptor.buffer->dependency);
      buffers.push_back(descriptor.buffer);
    }
  }
}

void Recording::set_constant_buffer(UINT parameter, D3D12_GPU_VIRTUAL_ADDRESS address) {
  Resource* resource = device_.resources.find(address);
  require(resource != nullptr, "a root constant buffer is not inside any buffer");
  const uint64_t offset = address - resource->gpu_address();
  require(offset % D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT == 0,
          "a root constant buffer at offset ", offset, " is not aligned to 256 bytes");
  // A root descriptor has no size, and a driver may fetch all that the shader declares.
  resource->buffer()->require_range(offset, tfdml::kParameterWindowBytes, "a root constant buffer");
  argument(parameter, D3D12_ROOT_PARAMETER_TYPE_CBV) = Argument{use(*resource)};
}

void Recording::dispatch(UINT groups_x, UINT groups_y, UINT groups_z) {
  const UINT most = std::max({groups_x, groups_y, groups_z});
  require(most <= D3D12_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION, "a dispatch has ", most,
          " groups along one axis");
  require(pipeline_layout_ != nullptr, "a dispatch has no pipeline");
  require(layout_ != nullptr, "a dispatch has no root signature");
  require(layout_ == pipeline_layout_ || *layout_ == *pipeline_layout_,
          "the root signature of a dispatch is not its pipeline's");
  for (size_t parameter = 0; parameter < arguments_.size(); ++parameter) {
    const std::optional<Argument>& buffers = arguments_[parameter];
    if (!buffers) {
      violation("root parameter ", parameter, " of a dispatch is not set");
    }
    // Which buffers of a table the shader picks cannot be seen, so it counts as using them all.
    const auto state = layout_->at(parameter).type == D3D12_ROOT_PARAMETER_TYPE_CBV
                           ? D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER
                           : D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    for (const auto& buffer : *buffers) {
      states_.access(buffer, state);
    }
  }
}

void Recording::copy_from(const Resource& source, uint64_t offset, uint64_t bytes) {
  source.buffer()->require_range(offset, bytes, "a copy");
  states_.access(use(source), D3D12_RESOURCE_STATE_COPY_SOURCE);
}

void Recording::copy_into(const Resource& target, uint64_t offset, uint64_t bytes) {
  target.buffer()->require_range(offset, bytes, "a copy");
  if (bytes > 0) {
    states_.copy_into(use(target), offset, bytes);
  }
}

void Recording::barrier(const D3D12_RESOURCE_BARRIER& barrier) {
  if (barrier.Flags != D3D12_RESOURCE_BARRIER_FLAG_NONE ||
      barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING) {
    not_simulated("split and aliasing barriers");
  }
  if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV) {
    ID3D12Resource* resource = barrier.UAV.pResource;
    // One for a single buffer is not counted, because the stand-in records those for itself.
    if (resource == nullptr) {
      since_barrier_.clear();
    }
    states_.unordered_access_barrier(resource != nullptr ? use(Resource::from(resource)) : nullptr);
    return;
  }
  const D3D12_RESOURCE_TRANSITION_BARRIER& transition = barrier.Transition;
  states_.transition(use(Resource::from(transition.pResource)), transition.StateBefore,
                     transition.StateAfter);
}

void Recording::use_range(const RangeUse& range) {
  for (const RangeUse& earlier : since_barrier_) {
    const bool overlap = earlier.buffer == range.buffer &&
                         earlier.offset < range.offset + range.bytes &&
                         range.offset < earlier.offset + earlier.bytes;
    require(!overlap || !(earlier.writes || range.writes),
            "two operators share bytes that one writes, with no barrier between them");
  }
  since_barrier_.push_back(range);
}

void Recording::allow_late_binding(D3D12_GPU_DESCRIPTOR_HANDLE table, uint64_t count) {
  require(descriptor_heap_ != nullptr, "a table is set before its descriptor heap");
  for (uint64_t position = 0; position < count; ++position) {
    bound_late_.insert(descriptor_heap_->read(table, position).dependency);
  }
}

void Recording::submit(uint64_t submission) {
  device_.timeline->time_scale = time_scale_;
  require(!commands_.in_flight(), "a command list is submitted again while in flight");
  commands_.use_in(submission);
  for (const auto& [dependency, version] : recorded_versions_) {
    if (dependency->version() != version && !bound_late_.contains(dependency)) {
      violation("a command list is submitted, but ", dependency->name(), " was ",
                dependency->last_change(), " after it was recorded");
    }
    dependency->use_in(submission);
  }
}

std::optional<Recording::Argument>& Recording::argument(UINT parameter,
                                                        D3D12_ROOT_PARAMETER_TYPE type) {
  require(layout_ != nullptr, "a root argument is set before the root signature");
  require(parameter < layout_->size() && layout_->at(parameter).type == type, "root parameter ",
          parameter, " is not of the type that is set");
  return arguments_[parameter];
}

const std::shared_ptr<const Buffer>& Recording::use(const Resource& resource) {
  depend_on(resource.buffer()->dependency);
  return resource.buffer();
}

}  // namespace wsl_sim
