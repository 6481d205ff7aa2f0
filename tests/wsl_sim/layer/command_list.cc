#include "command_list.h"

#include <vector>

#include "query_heap.h"

namespace wsl_sim {
namespace {

using Interface = ID3D12GraphicsCommandList;

}  // namespace

void CommandList::list_methods(Methods& methods) {
  methods.add<&CommandList::reset>(&Interface::Reset);
  methods.add<&CommandList::close>(&Interface::Close);
  methods.add<&CommandList::set_pipeline>(&Interface::SetPipelineState);
  methods.add<&CommandList::set_root_signature>(&Interface::SetComputeRootSignature);
  methods.add<&CommandList::set_descriptor_heaps>(&Interface::SetDescriptorHeaps);
  methods.add<&CommandList::set_table>(&Interface::SetComputeRootDescriptorTable);
  methods.add<&CommandList::set_constant_buffer>(&Interface::SetComputeRootConstantBufferView);
  methods.add<&CommandList::dispatch>(&Interface::Dispatch);
  methods.add<&CommandList::copy>(&Interface::CopyBufferRegion);
  methods.add<&CommandList::barrier>(&Interface::ResourceBarrier);
  methods.add<&CommandList::end_query>(&Interface::EndQuery);
  methods.add<&CommandList::resolve_queries>(&Interface::ResolveQueryData);
}

CommandList::CommandList(Vkd3dObject<Interface> inner, std::shared_ptr<DeviceState> device,
                         D3D12_COMMAND_LIST_TYPE type, CommandAllocator& allocator,
                         std::shared_ptr<CommandAllocator::Lease> lease)
    : inner_(std::move(inner)), device_(std::move(device)), type_(type), lease_(std::move(lease)) {
  start_recording(allocator);
}

void CommandList::submit(D3D12_COMMAND_LIST_TYPE queue_type, uint64_t submission, bool is_last) {
  require(lease_ == nullptr, "an open command list is submitted");
  require(queue_type == type_, "a command list and its queue differ in type");
  if (!is_last) {
    recording_->require_first_states();
  }
  recording_->submit(submission);
}

void CommandList::start_recording(const CommandAllocator& allocator) {
  recording_ = std::make_unique<Recording>(*device_);
  recording_->depend_on(allocator.dependency());
}

Recording& CommandList::recording() {
  require(lease_ != nullptr, "a command list is used while closed");
  return *recording_;
}

HRESULT CommandList::reset(ID3D12CommandAllocator* allocator, ID3D12PipelineState* pipeline) {
  require(lease_ == nullptr, "a command list is reset while open");
  if (pipeline != nullptr) {
    not_simulated("an initial pipeline");
  }
  CommandAllocator& memory = CommandAllocator::from(allocator);
  lease_ = memory.lease(type_);
  start_recording(memory);
  return inner_.call(&Interface::Reset, memory.inner(), nullptr);
}

HRESULT CommandList::close() {
  require(lease_ != nullptr, "a command list is closed twice");
  lease_.reset();
  const HRESULT result = inner_.call(&Interface::Close);
  const HRESULT fault = meet(Point::close);
  return FAILED(fault) ? fault : result;
}

void CommandList::set_pipeline(ID3D12PipelineState* pipeline) {
  recording().set_pipeline(PipelineState::from(pipeline));
  inner_.call(&Interface::SetPipelineState, PipelineState::from(pipeline).inner());
}

void CommandList::set_root_signature(ID3D12RootSignature* root_signature) {
  recording().set_root_signature(RootSignature::from(root_signature));
  inner_.call(&Interface::SetComputeRootSignature, RootSignature::from(root_signature).inner());
}

void CommandList::set_descriptor_heaps(UINT count, ID3D12DescriptorHeap* const* heaps) {
  if (count != 1) {
    not_simulated("setting ", count, " descriptor heaps");
  }
  DescriptorHeap& heap = DescriptorHeap::from(heaps[0]);
  recording().set_descriptor_heap(heap);
  ID3D12DescriptorHeap* inner_heap = heap.inner();
  inner_.call(&Interface::SetDescriptorHeaps, 1, &inner_heap);
}

void CommandList::set_table(UINT parameter, D3D12_GPU_DESCRIPTOR_HANDLE table) {
  recording().set_table(parameter, table);
  inner_.call(&Interface::SetComputeRootDescriptorTable, parameter, table);
}

void CommandList::set_constant_buffer(UINT parameter, D3D12_GPU_VIRTUAL_ADDRESS address) {
  recording().set_constant_buffer(parameter, address);
  inner_.call(&Interface::SetComputeRootConstantBufferView, parameter, address);
}

void CommandList::dispatch(UINT groups_x, UINT groups_y, UINT groups_z) {
  meet(Point::record);
  recording().dispatch(groups_x, groups_y, groups_z);
  inner_.call(&Interface::Dispatch, groups_x, groups_y, groups_z);
}

void CommandList::copy(ID3D12Resource* target, UINT64 target_offset, ID3D12Resource* source,
                       UINT64 source_offset, UINT64 bytes) {
  meet(Point::copy);
  recording().copy_from(Resource::from(source), source_offset, bytes);
  recording().copy_into(Resource::from(target), target_offset, bytes);
  inner_.call(&Interface::CopyBufferRegion, Resource::from(target).inner(), target_offset,
              Resource::from(source).inner(), source_offset, bytes);
}

void CommandList::barrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers) {
  require(count > 0, "ResourceBarrier is called with no barriers");
  std::vector<D3D12_RESOURCE_BARRIER> inner_barriers(barriers, barriers + count);
  for (D3D12_RESOURCE_BARRIER& each : inner_barriers) {
    recording().barrier(each);
    ID3D12Resource*& resource = each.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV
                                    ? each.UAV.pResource
                                    : each.Transition.pResource;
    if (resource != nullptr) {
      resource = Resource::from(resource).inner();
    }
  }
  inner_.call(&Interface::ResourceBarrier, count, inner_barriers.data());
}

void CommandList::end_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) {
  const QueryHeap& queries = QueryHeap::from(heap);
  queries.require_timestamps(type, index, 1);
  recording().depend_on(queries.dependency());
  inner_.call(&Interface::EndQuery, queries.inner(), type, index);
}

void CommandList::resolve_queries(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first,
                                  UINT count, ID3D12Resource* target, UINT64 offset) {
  const QueryHeap& queries = QueryHeap::from(heap);
  queries.require_timestamps(type, first, count);
  require(offset % sizeof(uint64_t) == 0, "query results at offset ", offset,
          " are not aligned to 8 bytes");
  recording().depend_on(queries.dependency());
  recording().copy_into(Resource::from(target), offset, count * sizeof(uint64_t));
  inner_.call(&Interface::ResolveQueryData, queries.inner(), type, first, count,
              Resource::from(target).inner(), offset);
}

}  // namespace wsl_sim
