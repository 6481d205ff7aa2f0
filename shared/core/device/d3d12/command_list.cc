#include "device/d3d12/command_list.h"

#include <cstring>

#include "base/error.h"
#include "device/common.h"

namespace tfdml::d3d12 {

D3d12CommandList::D3d12CommandList(ID3D12Device* device, ID3D12CommandQueue* queue,
                                   D3D12_COMMAND_LIST_TYPE type, const Bindings& bindings,
                                   uint32_t max_timestamps)
    : device_(device),
      queue_(queue),
      type_(type),
      bindings_(bindings),
      max_timestamps_(max_timestamps) {
  check(device->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator_)),
        "create a command allocator", device);
  if (max_timestamps > 0) {
    const D3D12_QUERY_HEAP_DESC description{.Type = D3D12_QUERY_HEAP_TYPE_TIMESTAMP,
                                            .Count = max_timestamps};
    check(device->CreateQueryHeap(&description, IID_PPV_ARGS(&queries_)), "create a query heap",
          device);
    const size_t bytes = max_timestamps * sizeof(uint64_t);
    ticks_ = std::make_unique<D3d12Buffer>(device, BufferKind::readback, bytes, bytes);
  }
}

void D3d12CommandList::begin() {
  if (open_) {
    close();  // An error cut the last recording short.
  }
  check(allocator_->Reset(), "reset a command allocator", device_);
  if (list_ == nullptr) {
    check(device_->CreateCommandList(0, type_, allocator_.Get(), nullptr, IID_PPV_ARGS(&list_)),
          "create a command list", device_);
  } else {
    check(list_->Reset(allocator_.Get(), nullptr), "reset a command list", device_);
  }
  open_ = true;
  barriers_.reset();
  operators_.reset();
  recording_ = {};
}

void D3d12CommandList::dispatch(const Pipeline& pipeline, BufferOffset parameters,
                                uint32_t groups_x, uint32_t groups_y) {
  expect(open_, "a dispatch on a closed list");
  const auto& buffer = static_cast<const D3d12Buffer&>(*parameters.buffer);
  check_dispatch(buffer.kind(), parameters, groups_x, groups_y);
  if (groups_x == 0 || groups_y == 0) {
    return;
  }
  prepare_buffers(buffer);
  if (!recording_.bound) {
    bindings_.bind_to(list_.Get());
    recording_.bound = true;
  }
  ID3D12PipelineState* state = static_cast<const D3d12Pipeline&>(pipeline).state.Get();
  if (state != recording_.pipeline) {
    list_->SetPipelineState(state);
    recording_.pipeline = state;
  }
  list_->SetComputeRootConstantBufferView(Bindings::kConstantsParameter,
                                          buffer.address() + parameters.offset);
  list_->Dispatch(groups_x, groups_y, 1);
}

void D3d12CommandList::initialize(const Operator& op) {
  prepare_operator();
  operators_.initialize(list_.Get(), static_cast<const directml::CompiledOperator&>(op));
}

void D3d12CommandList::execute(const Operator& op, const OperatorPlaces& places) {
  prepare_operator();
  operators_.execute(list_.Get(), static_cast<const directml::CompiledOperator&>(op), places);
}

void D3d12CommandList::rebind(size_t index, const OperatorPlaces& places) {
  operators_.rebind(index, places);
}

void D3d12CommandList::prepare_operator() {
  expect(open_, "an operator on a closed list");
  make_heaps_writable();
  // DirectML replaces the descriptor heap, the root signature and the pipeline.
  recording_.bound = false;
  recording_.pipeline = nullptr;
}

void D3d12CommandList::make_heaps_writable() {
  // Only the parameters say which heaps a shader uses, and they change between replays.
  if (!recording_.heaps_writable) {
    for (ID3D12Resource* heap : bindings_.heaps()) {
      barriers_.transition(heap, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    }
    recording_.heaps_writable = true;
  }
}

void D3d12CommandList::prepare_buffers(const D3d12Buffer& parameters) {
  make_heaps_writable();
  if (parameters.kind() == BufferKind::parameters &&
      recording_.readable_parameters != &parameters) {
    barriers_.transition(parameters.resource(), D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER);
    recording_.readable_parameters = &parameters;
  }
  barriers_.prepare_dispatch();
  barriers_.flush(list_.Get());
}

void D3d12CommandList::copy(BufferOffset target, BufferOffset source, size_t bytes) {
  expect(open_, "a copy on a closed list");
  const auto& to = static_cast<const D3d12Buffer&>(*target.buffer);
  const auto& from = static_cast<const D3d12Buffer&>(*source.buffer);
  check_copy(to.kind(), target, from.kind(), source, bytes);
  if (bytes == 0) {
    return;
  }
  // Upload and readback buffers must stay in the state that they were created in.
  if (to.kind() != BufferKind::readback) {
    barriers_.prepare_copy_target(to.resource(), list_.Get());
  }
  if (from.kind() != BufferKind::upload) {
    barriers_.transition(from.resource(), D3D12_RESOURCE_STATE_COPY_SOURCE);
  }
  barriers_.flush(list_.Get());
  if (to.kind() == BufferKind::heap || from.kind() == BufferKind::heap) {
    recording_.heaps_writable = false;
  }
  if (&to == recording_.readable_parameters) {
    recording_.readable_parameters = nullptr;
  }
  list_->CopyBufferRegion(to.resource(), target.offset, from.resource(), source.offset, bytes);
}

void D3d12CommandList::timestamp() {
  expect(open_, "a timestamp on a closed list");
  expect(recording_.timestamps < max_timestamps_, "more than ", max_timestamps_, " timestamps");
  list_->EndQuery(queries_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, recording_.timestamps++);
}

void D3d12CommandList::end() {
  expect(open_, "a list was closed twice");
  if (recording_.timestamps > 0) {
    list_->ResolveQueryData(queries_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, recording_.timestamps,
                            ticks_->resource(), 0);
  }
  barriers_.return_all_to_common();
  barriers_.flush(list_.Get());
  check(close(), "record a command list", device_);
}

HRESULT D3d12CommandList::close() {
  open_ = false;
  const HRESULT result = list_->Close();
  if (FAILED(result)) {
    list_.Reset();  // Direct3D 12 never lets such a list record again.
  }
  return result;
}

std::vector<double> D3d12CommandList::timestamps_in_seconds() {
  std::vector<double> seconds(recording_.timestamps);
  if (seconds.empty()) {
    return seconds;
  }
  UINT64 ticks_per_second = 0;
  check(queue_->GetTimestampFrequency(&ticks_per_second), "read the GPU's clock rate", device_);
  for (size_t i = 0; i < seconds.size(); ++i) {
    uint64_t ticks = 0;
    std::memcpy(&ticks, ticks_->mapped() + (i * sizeof(ticks)), sizeof(ticks));
    seconds[i] = static_cast<double>(ticks) / static_cast<double>(ticks_per_second);
  }
  return seconds;
}

ID3D12CommandList* D3d12CommandList::closed_list() const {
  expect(list_ != nullptr && !open_, "a list was submitted before its end");
  return list_.Get();
}

}  // namespace tfdml::d3d12
