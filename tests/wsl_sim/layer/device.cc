#include "device.h"

#include <atomic>
#include <memory>

#include "command_list.h"
#include "descriptor_heap.h"
#include "pipeline.h"
#include "query_heap.h"
#include "queue.h"
#include "resource.h"

namespace wsl_sim {
namespace {

class Device : public ComObject<Device, ID3D12Device> {
 public:
  static constexpr auto kName = "ID3D12Device";
  static void list_methods(Methods& methods) {
    methods.add<&Device::check_feature_support>(&ID3D12Device::CheckFeatureSupport);
    methods.add<&Device::removed_reason>(&ID3D12Device::GetDeviceRemovedReason);
    methods.add<&Device::descriptor_stride>(&ID3D12Device::GetDescriptorHandleIncrementSize);
    methods.add<&Device::create_queue>(&ID3D12Device::CreateCommandQueue);
    methods.add<&Device::create_fence>(&ID3D12Device::CreateFence);
    methods.add<&Device::create_allocator>(&ID3D12Device::CreateCommandAllocator);
    methods.add<&Device::create_list>(&ID3D12Device::CreateCommandList);
    methods.add<&Device::create_root_signature>(&ID3D12Device::CreateRootSignature);
    methods.add<&Device::create_pipeline>(&ID3D12Device::CreateComputePipelineState);
    methods.add<&Device::create_resource>(&ID3D12Device::CreateCommittedResource);
    methods.add<&Device::create_descriptor_heap>(&ID3D12Device::CreateDescriptorHeap);
    methods.add<&Device::create_view>(&ID3D12Device::CreateUnorderedAccessView);
    methods.add<&Device::create_query_heap>(&ID3D12Device::CreateQueryHeap);
  }

  Device(Vkd3dObject<ID3D12Device> inner, const Gpu& gpu)
      : inner_(std::move(inner)), state_(new DeviceState{.gpu = gpu}) {}

 private:
  HRESULT check_feature_support(D3D12_FEATURE feature, void* data, UINT size) {
    const HRESULT status = inner_.call(&ID3D12Device::CheckFeatureSupport, feature, data, size);
    if (SUCCEEDED(status)) {
      hide_absent_features(state_->gpu, feature, data);
    }
    return status;
  }

  HRESULT removed_reason() {
    const HRESULT injected = wsl_sim::removed_reason();
    return FAILED(injected) ? injected : inner_.call(&ID3D12Device::GetDeviceRemovedReason);
  }

  UINT descriptor_stride(D3D12_DESCRIPTOR_HEAP_TYPE type) {
    return inner_.call(&ID3D12Device::GetDescriptorHandleIncrementSize, type);
  }

  HRESULT create_queue(const D3D12_COMMAND_QUEUE_DESC* description, REFIID iid, void** result) {
    if (description->Type == D3D12_COMMAND_LIST_TYPE_COPY || has_queue_.exchange(true)) {
      not_simulated("a copy queue, or a second queue");
    }
    Vkd3dObject<ID3D12CommandQueue> queue;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateCommandQueue, description, queue.iid(), queue.put());
    return wrap<CommandQueue>(status, iid, result, std::move(queue), *state_, description->Type);
  }

  HRESULT create_fence(UINT64 value, D3D12_FENCE_FLAGS flags, REFIID iid, void** result) {
    Vkd3dObject<ID3D12Fence> fence;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateFence, value, flags, fence.iid(), fence.put());
    return wrap<Fence>(status, iid, result, std::move(fence), *state_);
  }

  HRESULT create_allocator(D3D12_COMMAND_LIST_TYPE type, REFIID iid, void** result) {
    if (const HRESULT fault = meet(Point::list); FAILED(fault)) {
      return fault;
    }
    Vkd3dObject<ID3D12CommandAllocator> allocator;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateCommandAllocator, type, allocator.iid(), allocator.put());
    return wrap<CommandAllocator>(status, iid, result, std::move(allocator), *state_, type);
  }

  HRESULT create_list(UINT nodes, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator* allocator,
                      ID3D12PipelineState* pipeline, REFIID iid, void** result) {
    if (pipeline != nullptr) {
      not_simulated("an initial pipeline");
    }
    CommandAllocator& memory = CommandAllocator::from(allocator);
    const auto lease = memory.lease(type);
    Vkd3dObject<ID3D12GraphicsCommandList> list;
    const HRESULT status = inner_.call(&ID3D12Device::CreateCommandList, nodes, type,
                                       memory.inner(), nullptr, list.iid(), list.put());
    return wrap<CommandList>(status, iid, result, std::move(list), state_, type, memory, lease);
  }

  HRESULT create_root_signature(UINT nodes, const void* serialized, SIZE_T bytes, REFIID iid,
                                void** result) {
    Vkd3dObject<ID3D12RootSignature> signature;
    const HRESULT status = inner_.call(&ID3D12Device::CreateRootSignature, nodes, serialized, bytes,
                                       signature.iid(), signature.put());
    return wrap<RootSignature>(status, iid, result, std::move(signature), *state_, serialized,
                               bytes);
  }

  HRESULT create_pipeline(const D3D12_COMPUTE_PIPELINE_STATE_DESC* description, REFIID iid,
                          void** result) {
    if (state_->gpu.defect == Defect::no_pipelines) {
      return DXGI_ERROR_DRIVER_INTERNAL_ERROR;
    }
    if (const HRESULT fault = meet(Point::pipeline); FAILED(fault)) {
      return fault;
    }
    const RootSignature& signature = RootSignature::from(description->pRootSignature);
    D3D12_COMPUTE_PIPELINE_STATE_DESC inner_description = *description;
    inner_description.pRootSignature = signature.inner();
    Vkd3dObject<ID3D12PipelineState> pipeline;
    const HRESULT status = inner_.call(&ID3D12Device::CreateComputePipelineState,
                                       &inner_description, pipeline.iid(), pipeline.put());
    return wrap<PipelineState>(status, iid, result, std::move(pipeline), *state_, signature);
  }

  HRESULT create_resource(const D3D12_HEAP_PROPERTIES* heap, D3D12_HEAP_FLAGS flags,
                          const D3D12_RESOURCE_DESC* description, D3D12_RESOURCE_STATES state,
                          const D3D12_CLEAR_VALUE* clear_value, REFIID iid, void** result) {
    Resource::check_creation(heap->Type, *description, state);
    if (const HRESULT fault = meet(Point::allocate); FAILED(fault)) {
      return fault;
    }
    const uint64_t share = Resource::budget_share(state_->gpu, heap->Type, description->Width);
    if (resident_bytes() + share > state_->gpu.memory_bytes) {
      return E_OUTOFMEMORY;
    }
    // vkd3d could not reach all of it through one view.
    if (heap->Type == D3D12_HEAP_TYPE_DEFAULT && description->Width > state_->gpu.max_view_bytes) {
      return E_OUTOFMEMORY;
    }
    Vkd3dObject<ID3D12Resource> resource;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateCommittedResource, heap, flags, description, state,
                    clear_value, resource.iid(), resource.put());
    return wrap<Resource>(status, iid, result, std::move(resource), state_, heap->Type,
                          *description);
  }

  HRESULT create_descriptor_heap(const D3D12_DESCRIPTOR_HEAP_DESC* description, REFIID iid,
                                 void** result) {
    if (description->Type != D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV ||
        description->Flags != D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE) {
      not_simulated("descriptor heaps other than shader-visible ones for views");
    }
    Vkd3dObject<ID3D12DescriptorHeap> heap;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateDescriptorHeap, description, heap.iid(), heap.put());
    return wrap<DescriptorHeap>(status, iid, result, std::move(heap), state_,
                                description->NumDescriptors, descriptor_stride(description->Type));
  }

  void create_view(ID3D12Resource* resource, ID3D12Resource* counter,
                   const D3D12_UNORDERED_ACCESS_VIEW_DESC* view,
                   D3D12_CPU_DESCRIPTOR_HANDLE handle) {
    if (counter != nullptr) {
      not_simulated("a view with a counter");
    }
    require(view != nullptr, "a view of a buffer has no description");
    DescriptorHeap* heap = state_->descriptor_heaps.find(handle.ptr);
    if (heap == nullptr) {
      violation("a descriptor handle is not inside any heap");
    }
    const Resource* viewed = resource != nullptr ? &Resource::from(resource) : nullptr;
    heap->write_view(handle, viewed != nullptr ? viewed->buffer() : nullptr, *view);
    inner_.call(&ID3D12Device::CreateUnorderedAccessView,
                viewed != nullptr ? viewed->inner() : nullptr, nullptr, view, handle);
  }

  HRESULT create_query_heap(const D3D12_QUERY_HEAP_DESC* description, REFIID iid, void** result) {
    require(description->Count > 0, "a query heap is empty");
    Vkd3dObject<ID3D12QueryHeap> heap;
    const HRESULT status =
        inner_.call(&ID3D12Device::CreateQueryHeap, description, heap.iid(), heap.put());
    return wrap<QueryHeap>(status, iid, result, std::move(heap), *state_, description->Count);
  }

  // Every creation ends here, with vkd3d's verdict in `status`.
  template <class Object, class... Arguments>
  static HRESULT wrap(HRESULT status, REFIID iid, void** result, Arguments&&... arguments) {
    if (FAILED(status)) {
      *result = nullptr;
      return status;
    }
    return Object::create(iid, result, std::forward<Arguments>(arguments)...);
  }

  Vkd3dObject<ID3D12Device> inner_;
  std::shared_ptr<DeviceState> state_;
  std::atomic<bool> has_queue_ = false;
};

}  // namespace

HRESULT create_device(const Gpu& gpu, D3D_FEATURE_LEVEL level, REFIID iid, void** result) {
  const vkd3d_device_create_info info{.type = VKD3D_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .minimum_feature_level = level,
                                      .instance = machine().vkd3d,
                                      .vk_physical_device = gpu.vulkan_device};
  Vkd3dObject<ID3D12Device> device;
  const HRESULT status = vkd3d_create_device(&info, device.iid(), device.put());
  if (FAILED(status)) {
    return status;
  }
  return result == nullptr ? S_FALSE : Device::create(iid, result, std::move(device), gpu);
}

}  // namespace wsl_sim
