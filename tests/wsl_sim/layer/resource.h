#pragma once

#include <memory>

#include "com.h"
#include "device_state.h"

namespace wsl_sim {

// The facts about a buffer that the checks need. They outlive its Resource.
struct Buffer {
  std::shared_ptr<Dependency> dependency;
  D3D12_HEAP_TYPE heap_type;
  uint64_t size;
  bool allows_unordered_access;

  const std::string& name() const { return dependency->name(); }
  bool released() const { return dependency->version() != 0; }
  void require_range(uint64_t offset, uint64_t bytes, const char* user) const;
};

// The one state that buffers of an upload or readback heap have for life. COMMON for others.
D3D12_RESOURCE_STATES first_state(D3D12_HEAP_TYPE heap_type);

class Resource : public ComObject<Resource, ID3D12Resource> {
 public:
  static constexpr auto kName = "ID3D12Resource";
  static void list_methods(Methods& methods);

  static void check_creation(D3D12_HEAP_TYPE heap_type, const D3D12_RESOURCE_DESC& description,
                             D3D12_RESOURCE_STATES state);

  // A discrete card keeps upload and readback buffers in system memory.
  static uint64_t budget_share(const Gpu& gpu, D3D12_HEAP_TYPE heap_type, uint64_t bytes) {
    return heap_type == D3D12_HEAP_TYPE_DEFAULT || gpu.integrated ? bytes : 0;
  }

  Resource(Vkd3dObject<ID3D12Resource> inner, std::shared_ptr<DeviceState> device,
           D3D12_HEAP_TYPE heap_type, const D3D12_RESOURCE_DESC& description);
  ~Resource();

  ID3D12Resource* inner() const { return inner_.get(); }
  const std::shared_ptr<const Buffer>& buffer() const { return buffer_; }
  D3D12_GPU_VIRTUAL_ADDRESS gpu_address() { return gpu_address_; }

 private:
  HRESULT map(UINT subresource, const D3D12_RANGE* read, void** data);
  void unmap(UINT subresource, const D3D12_RANGE* written);

  Vkd3dObject<ID3D12Resource> inner_;
  std::shared_ptr<DeviceState> device_;
  Lifetime lifetime_;
  std::shared_ptr<const Buffer> buffer_;
  D3D12_GPU_VIRTUAL_ADDRESS gpu_address_;
};

}  // namespace wsl_sim
