// Finds adapters through DXCore, since WSL has no DXGI.
#include "device/backend.h"

#include <array>
#include <mutex>

#include "base/error.h"
#include "device/common.h"
#include "device/d3d12/device.h"
#include "device/d3d12/result.h"
#include "device/os.h"

namespace tfdml {
namespace d3d12 {
namespace {

constexpr uint32_t kAmdVendor = 0x1002;
constexpr uint32_t kMicrosoftVendor = 0x1414;
constexpr uint32_t kBasicRenderDevice = 0x8c;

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

std::string read_driver_version(IDXCoreAdapter* adapter) {
  const auto version = read_property<uint64_t>(adapter, DXCoreAdapterProperty::DriverVersion);
  const auto word = [&](int index) { return (version >> (16 * index)) & 0xffff; };
  return cat(word(3), ".", word(2), ".", word(1), ".", word(0));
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
  // The Basic Render Driver does not always admit to being software.
  const bool software = !read_property<bool>(handle, DXCoreAdapterProperty::IsHardware) ||
                        (id.vendorID == kMicrosoftVendor && id.deviceID == kBasicRenderDevice);
  const bool integrated = read_property<bool>(handle, DXCoreAdapterProperty::IsIntegrated);
  return {.api = Api::d3d12,
          .api_index = index,
          .name = read_name(handle),
          .vendor_id = id.vendorID,
          .device_id = id.deviceID,
          .driver_version = read_driver_version(handle),
          .memory_bytes = read_memory_bytes(handle, integrated || software),
          .software = software,
          .integrated = integrated,
          .dedicated_memory_bytes =
              read_property<uint64_t>(handle, DXCoreAdapterProperty::DedicatedAdapterMemory),
          .driver_model = read_driver_model(handle)};
}

// A runtime that does not know a feature fails the query, which means that it is absent.
template <typename Data>
Data query_feature(ID3D12Device* device, D3D12_FEATURE feature, Data data = {}) {
  return SUCCEEDED(device->CheckFeatureSupport(feature, &data, sizeof(data))) ? data : Data{};
}

// Zero if the device has none. A runtime may refuse a list with a level that it does not know, so
// each is asked for alone.
unsigned highest_feature_level(ID3D12Device* device) {
  constexpr std::array kLevels{D3D_FEATURE_LEVEL_12_2, D3D_FEATURE_LEVEL_12_1,
                               D3D_FEATURE_LEVEL_12_0, D3D_FEATURE_LEVEL_11_1,
                               D3D_FEATURE_LEVEL_11_0, D3D_FEATURE_LEVEL_1_0_CORE};
  for (const D3D_FEATURE_LEVEL& level : kLevels) {
    const auto support = query_feature<D3D12_FEATURE_DATA_FEATURE_LEVELS>(
        device, D3D12_FEATURE_FEATURE_LEVELS, {1, &level});
    if (support.MaxSupportedFeatureLevel == level) {
      return level;
    }
  }
  return 0;
}

// Binding tier 1 has 8 slots at feature level 11.0, and 64 from 11.1.
bool has_all_heap_slots(ID3D12Device* device) {
  const auto options =
      query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(device, D3D12_FEATURE_D3D12_OPTIONS);
  if (options.ResourceBindingTier >= D3D12_RESOURCE_BINDING_TIER_2) {
    return true;
  }
  return highest_feature_level(device) >= D3D_FEATURE_LEVEL_11_1;
}

class D3d12Backend final : public Backend {
 public:
  D3d12Backend() {
    check_not_forked();
    const auto create_factory = find_function<HRESULT(WINAPI*)(REFIID, void**)>(
        os::load_dxcore(), "DXCoreCreateAdapterFactory");
    const SharedLibrary d3d12 = os::load_d3d12();
    create_device_ = find_function<PFN_D3D12_CREATE_DEVICE>(d3d12, "D3D12CreateDevice");
    serialize_ =
        find_function<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>(d3d12, "D3D12SerializeRootSignature");

    check(create_factory(IID_PPV_ARGS(&factory_)), "start DXCore");
    ComPtr<IDXCoreAdapterList> list;
    check(factory_->CreateAdapterList(1, &DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE,
                                      IID_PPV_ARGS(&list)),
          "list adapters");
    const auto preference = DXCoreAdapterPreference::HighPerformance;
    check(list->Sort(1, &preference), "sort adapters");
    entries_.resize(list->GetAdapterCount());
    for (uint32_t index = 0; index < entries_.size(); ++index) {
      check(list->GetAdapter(index, IID_PPV_ARGS(&entries_[index].adapter)), "open an adapter");
    }
  }

  std::vector<Adapter> list_adapters() override {
    std::vector<Adapter> adapters;
    adapters.reserve(entries_.size());
    for (uint32_t index = 0; index < entries_.size(); ++index) {
      adapters.push_back(describe(entries_[index].adapter.Get(), index));
    }
    return adapters;
  }

  std::string find_shortcoming(const Adapter& adapter) override {
    ID3D12Device* device = device_of(adapter);
    const auto model = query_feature<D3D12_FEATURE_DATA_SHADER_MODEL>(
        device, D3D12_FEATURE_SHADER_MODEL, {D3D_SHADER_MODEL_6_0});
    if (model.HighestShaderModel < D3D_SHADER_MODEL_6_0) {
      return "its driver lacks shader model 6.0";
    }
    const auto options =
        query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS1>(device, D3D12_FEATURE_D3D12_OPTIONS1);
    if (options.Int64ShaderOps == FALSE) {
      return "its driver lacks 64-bit integers in shaders (Int64ShaderOps)";
    }
    if (!has_all_heap_slots(device)) {
      return cat("it has fewer than ", kMaxHeapSlots, " UAV slots");
    }
    return "";
  }

  // The value for 12_1 is 0xc100.
  std::string feature_level(const Adapter& adapter) override {
    const unsigned level = highest_feature_level(device_of(adapter));
    return level == 0 ? "" : cat(level >> 12U, "_", (level >> 8U) & 0xfU);
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    // Microsoft's plugin found that AMD's cards time out less often on a compute queue.
    const bool compute = adapter.vendor_id == kAmdVendor || !has_graphics(adapter);
    return make_device(device_of(adapter),
                       compute ? D3D12_COMMAND_LIST_TYPE_COMPUTE : D3D12_COMMAND_LIST_TYPE_DIRECT,
                       serialize_);
  }

 private:
  struct Entry {
    ComPtr<IDXCoreAdapter> adapter;
    ComPtr<ID3D12Device> device;
  };

  bool has_graphics(const Adapter& adapter) const {
    return entries_.at(adapter.api_index)
        .adapter->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS);
  }

  // Created once and kept: Intel's driver aborts when it is started a second time.
  ID3D12Device* device_of(const Adapter& adapter) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.at(adapter.api_index);
    if (entry.device == nullptr) {
      const D3D_FEATURE_LEVEL level =
          has_graphics(adapter) ? D3D_FEATURE_LEVEL_11_0 : D3D_FEATURE_LEVEL_1_0_CORE;
      check(create_device_(entry.adapter.Get(), level, IID_PPV_ARGS(&entry.device)),
            "create a device");
    }
    return entry.device.Get();
  }

  PFN_D3D12_CREATE_DEVICE create_device_ = nullptr;
  PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize_ = nullptr;
  ComPtr<IDXCoreAdapterFactory> factory_;
  std::vector<Entry> entries_;
  std::mutex mutex_;
};

}  // namespace
}  // namespace d3d12

Backend& d3d12_backend() {
  static auto* const backend = new d3d12::D3d12Backend();
  return *backend;
}

}  // namespace tfdml
