// DXCore came with Windows 10 version 2004. Before that, and under Wine, there is only DXGI.
#include "device/d3d12/adapters.h"

#include <dxgi1_6.h>

#include "device/common.h"
#include "device/os.h"

namespace tfdml::d3d12 {
namespace {

std::string read_driver_version(IDXGIAdapter* adapter) {
  LARGE_INTEGER version{};
  adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version);
  return driver_version_text(version.QuadPart);
}

Adapter describe(IDXGIAdapter3* handle, uint32_t index) {
  DXGI_ADAPTER_DESC1 facts{};
  check(handle->GetDesc1(&facts), "read an adapter's properties");
  DXGI_QUERY_VIDEO_MEMORY_INFO local{};
  DXGI_QUERY_VIDEO_MEMORY_INFO non_local{};
  check(handle->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &local),
        "read an adapter's memory");
  handle->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_NON_LOCAL, &non_local);
  const bool software = (facts.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0 ||
                        is_basic_render_driver(facts.VendorId, facts.DeviceId);
  return {.api = Api::d3d12,
          .api_index = index,
          .name = std::filesystem::path(facts.Description).string(),
          .vendor_id = facts.VendorId,
          .device_id = facts.DeviceId,
          .driver_version = read_driver_version(handle),
          .memory_bytes = local.Budget,
          .software = software,
          // All the memory of an integrated GPU counts as local.
          .integrated = !software && non_local.Budget == 0,
          .dedicated_memory_bytes = facts.DedicatedVideoMemory};
}

std::vector<FoundAdapter> find_adapters_with_dxgi() {
  const auto create_factory = find_function<decltype(&CreateDXGIFactory1)>(
      SharedLibrary(os::system_folder() / "dxgi.dll"), "CreateDXGIFactory1");
  ComPtr<IDXGIFactory6> factory;
  check(create_factory(IID_PPV_ARGS(factory.GetAddressOf())), "start DXGI");

  std::vector<FoundAdapter> found;
  for (uint32_t index = 0;; ++index) {
    ComPtr<IDXGIAdapter3> adapter;
    const HRESULT result = factory->EnumAdapterByGpuPreference(
        index, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, IID_PPV_ARGS(adapter.GetAddressOf()));
    if (result == DXGI_ERROR_NOT_FOUND) {
      return found;
    }
    check(result, "open an adapter");
    found.push_back({describe(adapter.Get(), index), adapter.Get(), true});
  }
}

}  // namespace

std::vector<FoundAdapter> find_adapters() {
  const bool has_dxcore = std::filesystem::exists(os::system_folder() / "dxcore.dll");
  return has_dxcore ? find_adapters_with_dxcore() : find_adapters_with_dxgi();
}

}  // namespace tfdml::d3d12
