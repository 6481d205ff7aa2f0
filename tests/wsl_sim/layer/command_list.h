#pragma once

#include <memory>

#include "com.h"
#include "command_allocator.h"
#include "recording.h"

namespace wsl_sim {

// Shows each command to its Recording, then passes it to vkd3d.
class CommandList : public ComObject<CommandList, ID3D12GraphicsCommandList> {
 public:
  static constexpr auto kName = "ID3D12GraphicsCommandList";
  static void list_methods(Methods& methods);

  CommandList(Vkd3dObject<ID3D12GraphicsCommandList> inner, std::shared_ptr<DeviceState> device,
              D3D12_COMMAND_LIST_TYPE type, CommandAllocator& allocator,
              std::shared_ptr<CommandAllocator::Lease> lease);

  ID3D12CommandList* inner() const { return inner_.get(); }
  void submit(D3D12_COMMAND_LIST_TYPE queue_type, uint64_t submission, bool is_last);
  Recording& recording();

 private:
  void start_recording(const CommandAllocator& allocator);

  HRESULT reset(ID3D12CommandAllocator* allocator, ID3D12PipelineState* pipeline);
  HRESULT close();
  void set_pipeline(ID3D12PipelineState* pipeline);
  void set_root_signature(ID3D12RootSignature* root_signature);
  void set_descriptor_heaps(UINT count, ID3D12DescriptorHeap* const* heaps);
  void set_table(UINT parameter, D3D12_GPU_DESCRIPTOR_HANDLE table);
  void set_constant_buffer(UINT parameter, D3D12_GPU_VIRTUAL_ADDRESS address);
  void dispatch(UINT groups_x, UINT groups_y, UINT groups_z);
  void copy(ID3D12Resource* target, UINT64 target_offset, ID3D12Resource* source,
            UINT64 source_offset, UINT64 bytes);
  void barrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers);
  void end_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index);
  void resolve_queries(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first, UINT count,
                       ID3D12Resource* target, UINT64 offset);

  Vkd3dObject<ID3D12GraphicsCommandList> inner_;
  std::shared_ptr<DeviceState> device_;
  D3D12_COMMAND_LIST_TYPE type_;
  std::shared_ptr<CommandAllocator::Lease> lease_;  // Null while the list is closed.
  std::unique_ptr<Recording> recording_;
};

}  // namespace wsl_sim
