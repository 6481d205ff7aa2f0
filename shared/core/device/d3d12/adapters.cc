#include "device/d3d12/adapters.h"

#include "base/text.h"
#include "device/common.h"
#include "device/os.h"

namespace tfdml::d3d12 {
namespace {

// DXCore insists on the exact size of each property's type; its booleans are one byte. A property
// that the driver does not report reads as zero.
template <typename Value>
Value read_property(IDXCoreAdapter* adapter, DXCoreAdapterProperty property) {
  Value value{};
  if (adapter->IsPropertySupported(property)) {
    check(adapter->GetProperty(property, &value), "read an adapter's properties");
  }
  return value;
}

std::string read_name(IDXCoreAdapter* adapter) {
  constexpr auto kProperty = DXCoreAdapterProperty::DriverDescription;
  size_t size = 0;
  check(adapter->GetPropertySize(kProperty, &size), "read an adapter's name");
  std::vector<char> name(size + 1);
  check(adapter->GetProperty(kProperty, size, name.data()), "read an adapter's name");
  return name.data();
}

// The value for WDDM 2.7 is 2700.
std::string read_driver_model(IDXCoreAdapter* adapter) {
  const auto model = read_property<uint32_t>(adapter, DXCoreAdapterProperty::KmdModelVersion);
  return model == 0 ? "" : cat("WDDM ", model / 1000, ".", model % 1000 / 100);
}

// The local segment is a discrete card's own memory, and all that an integrated one may use.
uint64_t read_memory_bytes(IDXCoreAdapter* adapter, bool shares_memory) {
  const DXCoreAdapterMemoryBudgetNodeSegmentGroup local{0, DXCoreSegmentGroup::Local};
  DXCoreAdapterMemoryBudget memory{};
  if (SUCCEEDED(adapter->QueryState(DXCoreAdapterState::AdapterMemoryBudget, &local, &memory)) &&
      memory.budget > 0) {
    return memory.budget;
  }
  const auto own = read_property<uint64_t>(adapter, DXCoreAdapterProperty::DedicatedAdapterMemory);
  const auto shared = read_property<uint64_t>(adapter, DXCoreAdapterProperty::SharedSystemMemory);
  return shares_memory ? own + shared : own;
}

Adapter describe(IDXCoreAdapter* handle, uint32_t index) {
  const auto id = read_property<DXCoreHardwareID>(handle, DXCoreAdapterProperty::HardwareID);
  const bool software = !read_property<bool>(handle, DXCoreAdapterProperty::IsHardware) ||
                        is_basic_render_driver(id.vendorID, id.deviceID);
  const bool integrated = read_property<bool>(handle, DXCoreAdapterProperty::IsIntegrated);
  return {.api = Api::d3d12,
          .api_index = index,
          .name = read_name(handle),
          .vendor_id = id.vendorID,
          .device_id = id.deviceID,
          .driver_version = driver_version_text(
              read_property<uint64_t>(handle, DXCoreAdapterProperty::DriverVersion)),
          .memory_bytes = read_memory_bytes(handle, integrated || software),
          .software = software,
          .integrated = integrated,
          .dedicated_memory_bytes =
              read_property<uint64_t>(handle, DXCoreAdapterProperty::DedicatedAdapterMemory),
          .driver_model = read_driver_model(handle)};
}

}  // namespace

std::vector<FoundAdapter> find_adapters_with_dxcore() {
  const auto create_factory = find_function<HRESULT(WINAPI*)(REFIID, void**)>(
      os::load_dxcore(), "DXCoreCreateAdapterFactory");
  // Never released, like the adapters that come from it.
  IDXCoreAdapterFactory* factory = nullptr;
  check(create_factory(IID_PPV_ARGS(&factory)), "start DXCore");
  ComPtr<IDXCoreAdapterList> list;
  check(factory->CreateAdapterList(1, &DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE,
                                   IID_PPV_ARGS(&list)),
        "list adapters");
  const auto preference = DXCoreAdapterPreference::HighPerformance;
  check(list->Sort(1, &preference), "sort adapters");

  std::vector<FoundAdapter> found;
  for (uint32_t index = 0; index < list->GetAdapterCount(); ++index) {
    ComPtr<IDXCoreAdapter> adapter;
    check(list->GetAdapter(index, IID_PPV_ARGS(&adapter)), "open an adapter");
    found.push_back({describe(adapter.Get(), index), adapter.Get(),
                     adapter->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS)});
  }
  return found;
}

bool is_basic_render_driver(uint32_t vendor_id, uint32_t device_id) {
  constexpr uint32_t kMicrosoftVendor = 0x1414;
  constexpr uint32_t kBasicRenderDevice = 0x8c;
  return vendor_id == kMicrosoftVendor && device_id == kBasicRenderDevice;
}

std::string driver_version_text(uint64_t version) {
  const auto word = [&](int index) { return (version >> (16 * index)) & 0xffff; };
  return cat(word(3), ".", word(2), ".", word(1), ".", word(0));
}

}  // namespace tfdml::d3d12
