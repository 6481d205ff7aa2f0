#include "device/d3d12/resources.h"

#include <array>

#include "base/error.h"
#include "device/d3d12/structure_results.h"

namespace tfdml::d3d12 {
namespace {

ComPtr<ID3D12RootSignature> create_root_signature(ID3D12Device* device,
                                                  PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize,
                                                  uint32_t heap_slots, uint32_t view_count) {
  std::vector<D3D12_DESCRIPTOR_RANGE> ranges;
  ranges.reserve(view_count);
  for (uint32_t view = 0; view < view_count; ++view) {
    ranges.push_back({.RangeType = D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
                      .NumDescriptors = heap_slots,
                      .RegisterSpace = view,
                      .OffsetInDescriptorsFromTableStart = view * heap_slots});
  }
  std::array<D3D12_ROOT_PARAMETER, 2> parameters{};
  parameters[Bindings::kHeapsParameter].ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
  parameters[Bindings::kHeapsParameter].DescriptorTable = {view_count, ranges.data()};
  parameters[Bindings::kConstantsParameter].ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV;
  parameters[Bindings::kConstantsParameter].Descriptor = {.ShaderRegister = 0, .RegisterSpace = 0};
  const D3D12_ROOT_SIGNATURE_DESC description{.NumParameters = parameters.size(),
                                              .pParameters = parameters.data()};

  // Version 1.0 treats all data as volatile, which lets parameters change between replays.
  ComPtr<ID3DBlob> blob;
  check(serialize(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr),
        "serialize the root signature");
  ComPtr<ID3D12RootSignature> signature;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    IID_PPV_ARGS(&signature)),
        "create the root signature", device);
  return signature;
}

D3D12_UNORDERED_ACCESS_VIEW_DESC view_of(const D3d12Buffer* heap, bool quads) {
  const size_t bytes = heap != nullptr ? heap->allocated_bytes() : 0;
  return {.Format = quads ? DXGI_FORMAT_R32G32B32A32_UINT : DXGI_FORMAT_R32_TYPELESS,
          .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
          .Buffer = {.NumElements = static_cast<UINT>(bytes / sizeof(uint32_t) / (quads ? 4 : 1)),
                     .Flags = quads ? D3D12_BUFFER_UAV_FLAG_NONE : D3D12_BUFFER_UAV_FLAG_RAW}};
}

}  // namespace

D3d12Buffer::D3d12Buffer(ID3D12Device* device, BufferKind kind, size_t bytes,
                         size_t allocated_bytes)
    : kind_(kind), size_(bytes), allocated_bytes_(allocated_bytes) {
  D3D12_HEAP_PROPERTIES heap{.Type = D3D12_HEAP_TYPE_DEFAULT};
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  if (kind == BufferKind::upload) {
    heap.Type = D3D12_HEAP_TYPE_UPLOAD;
    state = D3D12_RESOURCE_STATE_GENERIC_READ;
  } else if (kind == BufferKind::readback) {
    heap.Type = D3D12_HEAP_TYPE_READBACK;
    state = D3D12_RESOURCE_STATE_COPY_DEST;
  }
  const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = allocated_bytes,
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc = {.Count = 1},
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                        .Flags = kind == BufferKind::heap
                                                     ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS
                                                     : D3D12_RESOURCE_FLAG_NONE};
  check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description, state, nullptr,
                                        IID_PPV_ARGS(&resource_)),
        cat("allocate ", bytes, " bytes").c_str(), device);
  address_ = resource_->GetGPUVirtualAddress();

  if (heap.Type != D3D12_HEAP_TYPE_DEFAULT) {
    const D3D12_RANGE read_range{0, kind == BufferKind::readback ? allocated_bytes : 0};
    void* memory = nullptr;
    check(resource_->Map(0, &read_range, &memory), "map a buffer", device);
    mapped_ = static_cast<std::byte*>(memory);
  }
}

Bindings::Bindings(ID3D12Device* device, PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize,
                   const DeviceLimits& limits)
    : device_(device),
      heap_slots_(limits.heap_slots),
      view_count_(limits.typed_quads ? 2 : 1),
      root_signature_(create_root_signature(device, serialize, heap_slots_, view_count_)) {
  const D3D12_DESCRIPTOR_HEAP_DESC description{.Type = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV,
                                               .NumDescriptors = heap_slots_ * view_count_,
                                               .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  check(device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&descriptors_)),
        "create a descriptor heap", device);
  set_heaps({});
}

void Bindings::set_heaps(std::span<Buffer* const> heaps) {
  expect(heaps.size() <= heap_slots_, heaps.size(), " heaps for ", heap_slots_, " slots");
  heaps_.clear();
  slots_.assign(heaps.begin(), heaps.end());
  for (const Buffer* buffer : heaps) {
    if (const auto* heap = static_cast<const D3d12Buffer*>(buffer)) {
      expect(heap->kind() == BufferKind::heap, "a slot was not given a heap");
      heaps_.push_back(heap->resource());
    }
  }
  const UINT stride =
      device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  D3D12_CPU_DESCRIPTOR_HANDLE descriptor = first_cpu_descriptor(descriptors_.Get());

  // Below binding tier 3 every slot needs a descriptor, so an unused one gets a null view.
  for (uint32_t index = 0; index < heap_slots_ * view_count_; ++index) {
    const D3d12Buffer* heap = heap_at(index % heap_slots_);
    const D3D12_UNORDERED_ACCESS_VIEW_DESC view = view_of(heap, /*quads=*/index >= heap_slots_);
    device_->CreateUnorderedAccessView(heap != nullptr ? heap->resource() : nullptr, nullptr, &view,
                                       descriptor);
    descriptor.ptr += stride;
  }
}

void Bindings::bind_to(ID3D12GraphicsCommandList* list) const {
  list->SetDescriptorHeaps(1, descriptors_.GetAddressOf());
  list->SetComputeRootSignature(root_signature_.Get());
  list->SetComputeRootDescriptorTable(kHeapsParameter, first_gpu_descriptor(descriptors_.Get()));
}

}  // namespace tfdml::d3d12
