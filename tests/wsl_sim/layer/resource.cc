#include "resource.h"

#include <string>

namespace wsl_sim {
namespace {

std::string buffer_name(D3D12_HEAP_TYPE heap_type, uint64_t size) {
  std::string heap = "a default";
  if (heap_type == D3D12_HEAP_TYPE_UPLOAD) {
    heap = "an upload";
  } else if (heap_type == D3D12_HEAP_TYPE_READBACK) {
    heap = "a readback";
  }
  return heap + " buffer of " + std::to_string(size) + " bytes";
}

bool allows_unordered_access(const D3D12_RESOURCE_DESC& description) {
  return (description.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) != 0;
}

}  // namespace

void Buffer::require_range(uint64_t offset, uint64_t bytes, const char* user) const {
  require(offset <= size && bytes <= size - offset, user, " of ", bytes, " bytes at offset ",
          offset, " runs past the end of ", name());
}

D3D12_RESOURCE_STATES first_state(D3D12_HEAP_TYPE heap_type) {
  switch (heap_type) {
    case D3D12_HEAP_TYPE_UPLOAD:
      return D3D12_RESOURCE_STATE_GENERIC_READ;
    case D3D12_HEAP_TYPE_READBACK:
      return D3D12_RESOURCE_STATE_COPY_DEST;
    default:
      return D3D12_RESOURCE_STATE_COMMON;
  }
}

void Resource::list_methods(Methods& methods) {
  methods.add<&Resource::map>(&ID3D12Resource::Map);
  methods.add<&Resource::unmap>(&ID3D12Resource::Unmap);
  methods.add<&Resource::gpu_address>(&ID3D12Resource::GetGPUVirtualAddress);
}

void Resource::check_creation(D3D12_HEAP_TYPE heap_type, const D3D12_RESOURCE_DESC& description,
                              D3D12_RESOURCE_STATES state) {
  if (description.Dimension != D3D12_RESOURCE_DIMENSION_BUFFER ||
      heap_type == D3D12_HEAP_TYPE_CUSTOM) {
    not_simulated("textures and custom heaps");
  }
  const std::string name = buffer_name(heap_type, description.Width);
  require(description.Width > 0, name, " is created");
  if (heap_type != D3D12_HEAP_TYPE_DEFAULT) {
    require(state == first_state(heap_type), name, " is created in the wrong state");
    require(!allows_unordered_access(description), name, " cannot allow unordered access");
  }
}

Resource::Resource(Vkd3dObject<ID3D12Resource> inner, std::shared_ptr<DeviceState> device,
                   D3D12_HEAP_TYPE heap_type, const D3D12_RESOURCE_DESC& description)
    : inner_(std::move(inner)),
      device_(std::move(device)),
      lifetime_(device_->timeline, buffer_name(heap_type, description.Width)),
      buffer_(std::make_shared<Buffer>(
          Buffer{.dependency = lifetime_.dependency(),
                 .heap_type = heap_type,
                 .size = description.Width,
                 .allows_unordered_access = allows_unordered_access(description)})),
      gpu_address_(inner_.call(&ID3D12Resource::GetGPUVirtualAddress)) {
  device_->resources.insert(gpu_address_, buffer_->size, this);
  resident_bytes() += budget_share(device_->gpu, heap_type, buffer_->size);
}

Resource::~Resource() {
  device_->resources.erase(gpu_address_);
  resident_bytes() -= budget_share(device_->gpu, buffer_->heap_type, buffer_->size);
}

HRESULT Resource::map(UINT subresource, const D3D12_RANGE* read, void** data) {
  require(buffer_->heap_type != D3D12_HEAP_TYPE_DEFAULT, buffer_->name(), " cannot be mapped");
  return inner_.call(&ID3D12Resource::Map, subresource, read, data);
}

void Resource::unmap(UINT subresource, const D3D12_RANGE* written) {
  inner_.call(&ID3D12Resource::Unmap, subresource, written);
}

}  // namespace wsl_sim
