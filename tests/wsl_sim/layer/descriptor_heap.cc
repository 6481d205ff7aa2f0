#include "descriptor_heap.h"

#include <string>

namespace wsl_sim {
namespace {

void check_view(const Buffer* buffer, const D3D12_UNORDERED_ACCESS_VIEW_DESC& view) {
  const bool raw = view.Buffer.Flags == D3D12_BUFFER_UAV_FLAG_RAW;
  const bool quads = view.Format == DXGI_FORMAT_R32G32B32A32_UINT;
  if (view.ViewDimension != D3D12_UAV_DIMENSION_BUFFER ||
      (!raw && !quads && view.Buffer.StructureByteStride != sizeof(uint32_t))) {
    not_simulated("views other than raw buffers, structured buffers of words and typed quads");
  }
  require(!raw || (view.Format == DXGI_FORMAT_R32_TYPELESS && view.Buffer.StructureByteStride == 0),
          "a raw view needs the format R32_TYPELESS and no stride");
  require(view.Buffer.StructureByteStride == 0 || view.Format == DXGI_FORMAT_UNKNOWN,
          "a structured view has a format");
  require(!quads || view.Buffer.NumElements <= 1U << D3D12_REQ_BUFFER_RESOURCE_TEXEL_COUNT_2_TO_EXP,
          "a typed view has too many elements");
  if (buffer == nullptr) {
    return;
  }
  const uint64_t element_bytes = sizeof(uint32_t) * (quads ? 4 : 1);
  const uint64_t offset = view.Buffer.FirstElement * element_bytes;
  const uint64_t bytes = view.Buffer.NumElements * element_bytes;
  require(buffer->allows_unordered_access, buffer->name(), " does not allow unordered access");
  require(bytes > 0, "a view of ", buffer->name(), " is empty");
  require(!raw || offset % D3D12_RAW_UAV_SRV_BYTE_ALIGNMENT == 0, "a raw view at offset ", offset,
          " is not aligned to 16 bytes");
  buffer->require_range(offset, bytes, "a view");
}

}  // namespace

void DescriptorHeap::list_methods(Methods& methods) {
  using Interface = ID3D12DescriptorHeap;
  methods.add<&DescriptorHeap::cpu_start>(&Interface::GetCPUDescriptorHandleForHeapStart);
  methods.add<&DescriptorHeap::gpu_start>(&Interface::GetGPUDescriptorHandleForHeapStart);
}

DescriptorHeap::DescriptorHeap(Vkd3dObject<ID3D12DescriptorHeap> inner,
                               std::shared_ptr<DeviceState> device, uint64_t count, uint64_t stride)
    : inner_(std::move(inner)),
      device_(std::move(device)),
      lifetime_(device_->timeline, "a descriptor heap"),
      count_(count),
      stride_(stride) {
  device_->descriptor_heaps.insert(cpu_start().ptr, count * stride, this);
}

DescriptorHeap::~DescriptorHeap() {
  device_->descriptor_heaps.erase(cpu_start().ptr);
}

void DescriptorHeap::write_view(D3D12_CPU_DESCRIPTOR_HANDLE handle,
                                std::shared_ptr<const Buffer> buffer,
                                const D3D12_UNORDERED_ACCESS_VIEW_DESC& view) {
  check_view(buffer.get(), view);
  const uint64_t index = index_at(handle.ptr - cpu_start().ptr);
  const std::lock_guard lock(mutex_);
  Descriptor& descriptor = written_[index];
  if (!descriptor.dependency) {
    descriptor.dependency =
        std::make_shared<Dependency>(device_->timeline, "descriptor " + std::to_string(index));
  }
  descriptor.dependency->change("rewritten");
  descriptor.buffer = std::move(buffer);
}

Descriptor DescriptorHeap::read(D3D12_GPU_DESCRIPTOR_HANDLE table, uint64_t position) {
  const uint64_t index = index_at(table.ptr - gpu_start().ptr + position * stride_);
  const std::lock_guard lock(mutex_);
  const auto descriptor = written_.find(index);
  // Resource binding tiers 1 and 2 need this even of descriptors that no shader reads.
  require(descriptor != written_.end(), "descriptor ", index, " of a table was never written");
  return descriptor->second;
}

D3D12_CPU_DESCRIPTOR_HANDLE DescriptorHeap::cpu_start() {
  return inner_.call(&ID3D12DescriptorHeap::GetCPUDescriptorHandleForHeapStart);
}

D3D12_GPU_DESCRIPTOR_HANDLE DescriptorHeap::gpu_start() {
  return inner_.call(&ID3D12DescriptorHeap::GetGPUDescriptorHandleForHeapStart);
}

uint64_t DescriptorHeap::index_at(uint64_t offset) const {
  require(offset % stride_ == 0 && offset / stride_ < count_,
          "a descriptor handle is not one of its heap's");
  return offset / stride_;
}

}  // namespace wsl_sim
