#include "device/backend.h"

#include <array>
#include <mutex>

#include "base/error.h"
#include "device/common.h"
#include "device/d3d12/adapters.h"
#include "device/d3d12/device.h"
#include "device/d3d12/result.h"
#include "device/os.h"

namespace tfdml {
namespace d3d12 {
namespace {

constexpr uint32_t kAmdVendor = 0x1002;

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

// On NVIDIA's cards a raw load of four words costs as much as four loads, and a typed one less. The
// second view needs more slots than binding tier 2 has.
bool prefers_typed_quads(const Adapter& adapter, ID3D12Device* device) {
  constexpr uint32_t kNvidiaVendor = 0x10de;
  const auto options =
      query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(device, D3D12_FEATURE_D3D12_OPTIONS);
  return adapter.vendor_id == kNvidiaVendor && options.TypedUAVLoadAdditionalFormats != FALSE &&
         options.ResourceBindingTier >= D3D12_RESOURCE_BINDING_TIER_3;
}

class D3d12Backend final : public Backend {
 public:
  D3d12Backend() {
    found_ = find_adapters();
    devices_.resize(found_.size());
    const SharedLibrary d3d12 = os::load_d3d12();
    create_device_ = find_function<PFN_D3D12_CREATE_DEVICE>(d3d12, "D3D12CreateDevice");
    serialize_ =
        find_function<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>(d3d12, "D3D12SerializeRootSignature");
  }

  std::vector<Adapter> list_adapters() override {
    std::vector<Adapter> adapters;
    adapters.reserve(found_.size());
    for (const FoundAdapter& adapter : found_) {
      adapters.push_back(adapter.description);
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
                       serialize_, prefers_typed_quads(adapter, device_of(adapter)));
  }

 private:
  bool has_graphics(const Adapter& adapter) const {
    return found_.at(adapter.api_index).has_graphics;
  }

  // Created once and kept: Intel's driver aborts when it is started a second time.
  ID3D12Device* device_of(const Adapter& adapter) {
    const std::scoped_lock lock(mutex_);
    ComPtr<ID3D12Device>& device = devices_.at(adapter.api_index);
    if (device.Get() == nullptr) {
      const D3D_FEATURE_LEVEL level =
          has_graphics(adapter) ? D3D_FEATURE_LEVEL_11_0 : D3D_FEATURE_LEVEL_1_0_CORE;
      check(create_device_(found_[adapter.api_index].handle.Get(), level, IID_PPV_ARGS(&device)),
            "create a device");
    }
    return device.Get();
  }

  PFN_D3D12_CREATE_DEVICE create_device_ = nullptr;
  PFN_D3D12_SERIALIZE_ROOT_SIGNATURE serialize_ = nullptr;
  std::vector<FoundAdapter> found_;
  std::vector<ComPtr<ID3D12Device>> devices_;
  std::mutex mutex_;
};

}  // namespace
}  // namespace d3d12

Backend& d3d12_backend() {
  static auto* const backend = new d3d12::D3d12Backend();
  return *backend;
}

}  // namespace tfdml
