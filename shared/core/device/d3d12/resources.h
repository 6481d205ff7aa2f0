#pragma once

#include <span>
#include <vector>

#include "device/d3d12/result.h"
#include "device/device.h"

namespace tfdml::d3d12 {

class D3d12Buffer final : public Buffer {
 public:
  D3d12Buffer(ID3D12Device* device, BufferKind kind, size_t bytes, size_t allocated_bytes);

  size_t size() const override { return size_; }
  std::byte* mapped() const override { return mapped_; }

  BufferKind kind() const { return kind_; }
  size_t allocated_bytes() const { return allocated_bytes_; }
  ID3D12Resource* resource() const { return resource_.Get(); }
  D3D12_GPU_VIRTUAL_ADDRESS address() const { return address_; }

 private:
  BufferKind kind_;
  size_t size_;
  size_t allocated_bytes_;
  ComPtr<ID3D12Resource> resource_;
  D3D12_GPU_VIRTUAL_ADDRESS address_ = 0;
  std::byte* mapped_ = nullptr;
};

struct D3d12Pipeline final : Pipeline {
  ComPtr<ID3D12PipelineState> state;
};

// The one root signature, and the descriptors behind `heaps[]`.
class Bindings {
 public:
  static constexpr UINT kHeapsParameter = 0;
  static constexpr UINT kConstantsParameter = 1;

  Bindings(ID3D12Device* device, PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize,
           const DeviceLimits& limits);

  void set_heaps(std::span<Buffer* const> heaps);
  void bind_to(ID3D12GraphicsCommandList* list) const;

  ID3D12RootSignature* root_signature() const { return root_signature_.Get(); }
  const std::vector<ID3D12Resource*>& heaps() const { return heaps_; }
  // Null for an unused slot.
  const D3d12Buffer* heap_at(uint32_t slot) const {
    return slot < slots_.size() ? static_cast<const D3d12Buffer*>(slots_[slot]) : nullptr;
  }

 private:
  ID3D12Device* device_;
  uint32_t heap_slots_;
  uint32_t view_count_;
  ComPtr<ID3D12RootSignature> root_signature_;
  ComPtr<ID3D12DescriptorHeap> descriptors_;
  std::vector<ID3D12Resource*> heaps_;
  std::vector<Buffer*> slots_;
};

}  // namespace tfdml::d3d12
