#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "com.h"
#include "device_state.h"
#include "resource.h"

namespace wsl_sim {

struct Descriptor {
  std::shared_ptr<Dependency> dependency;
  std::shared_ptr<const Buffer> buffer;  // Null for a null descriptor.
};

// A shader-visible heap of unordered access views.
class DescriptorHeap : public ComObject<DescriptorHeap, ID3D12DescriptorHeap> {
 public:
  static constexpr auto kName = "ID3D12DescriptorHeap";
  static void list_methods(Methods& methods);

  DescriptorHeap(Vkd3dObject<ID3D12DescriptorHeap> inner, std::shared_ptr<DeviceState> device,
                 uint64_t count, uint64_t stride);
  ~DescriptorHeap();

  ID3D12DescriptorHeap* inner() const { return inner_.get(); }
  const std::shared_ptr<Dependency>& dependency() const { return lifetime_.dependency(); }

  void write_view(D3D12_CPU_DESCRIPTOR_HANDLE handle, std::shared_ptr<const Buffer> buffer,
                  const D3D12_UNORDERED_ACCESS_VIEW_DESC& view);
  Descriptor read(D3D12_GPU_DESCRIPTOR_HANDLE table, uint64_t position);

 private:
  D3D12_CPU_DESCRIPTOR_HANDLE cpu_start();
  D3D12_GPU_DESCRIPTOR_HANDLE gpu_start();
  uint64_t index_at(uint64_t offset) const;

  Vkd3dObject<ID3D12DescriptorHeap> inner_;
  std::shared_ptr<DeviceState> device_;
  Lifetime lifetime_;
  uint64_t count_;
  uint64_t stride_;
  std::mutex mutex_;
  std::map<uint64_t, Descriptor> written_;
};

}  // namespace wsl_sim
