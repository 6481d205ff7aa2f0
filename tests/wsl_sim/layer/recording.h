// Checks the commands of a list between one Reset and the next.
#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "buffer_states.h"
#include "descriptor_heap.h"
#include "pipeline.h"

namespace wsl_sim {

// Bytes that a dispatch is known to read or write.
struct RangeUse {
  std::shared_ptr<const Buffer> buffer;
  uint64_t offset;
  uint64_t bytes;
  bool writes;
};

class Recording {
 public:
  explicit Recording(const DeviceState& device);

  void depend_on(const std::shared_ptr<Dependency>& dependency);

  void set_pipeline(const PipelineState& pipeline);
  void set_root_signature(const RootSignature& root_signature);
  void set_descriptor_heap(DescriptorHeap& heap);
  void set_table(UINT parameter, D3D12_GPU_DESCRIPTOR_HANDLE table);
  void set_constant_buffer(UINT parameter, D3D12_GPU_VIRTUAL_ADDRESS address);
  void dispatch(UINT groups_x, UINT groups_y, UINT groups_z);

  void copy_from(const Resource& source, uint64_t offset, uint64_t bytes);
  void copy_into(const Resource& target, uint64_t offset, uint64_t bytes);
  void barrier(const D3D12_RESOURCE_BARRIER& barrier);

  // For the DirectML stand-in, which knows what its dispatches touch.
  void use_range(const RangeUse& range);
  // These descriptors may be rewritten whenever the list is not in flight.
  void allow_late_binding(D3D12_GPU_DESCRIPTOR_HANDLE table, uint64_t count);
  // The list's timestamps will say that it took `factor` times as long.
  void scale_time(double factor) { time_scale_ = factor; }

  void require_first_states() const { states_.require_first_states(); }

  // Takes time in proportion to the objects that the list uses, not to its commands.
  void submit(uint64_t submission);

 private:
  // The buffers that a root argument lets a shader reach.
  using Argument = std::vector<std::shared_ptr<const Buffer>>;

  std::optional<Argument>& argument(UINT parameter, D3D12_ROOT_PARAMETER_TYPE type);
  const std::shared_ptr<const Buffer>& use(const Resource& resource);

  const DeviceState& device_;
  Dependency commands_;
  std::unordered_map<std::shared_ptr<Dependency>, uint64_t> recorded_versions_;
  BufferStates states_;
  std::shared_ptr<const RootLayout> pipeline_layout_;
  std::shared_ptr<const RootLayout> layout_;
  DescriptorHeap* descriptor_heap_ = nullptr;
  std::vector<std::optional<Argument>> arguments_;
  std::vector<RangeUse> since_barrier_;
  std::unordered_set<std::shared_ptr<Dependency>> bound_late_;
  double time_scale_ = 1;
};

}  // namespace wsl_sim
