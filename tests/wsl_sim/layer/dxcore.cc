// libdxcore.so: lists the simulated machine's GPUs.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "com.h"
#include "machine.h"

namespace wsl_sim {
namespace {

using Bytes = std::vector<std::byte>;

constexpr uint32_t kWddm32 = 3200;
constexpr uint64_t kSharedMemoryBytes = uint64_t{64} << 30U;

template <class T>
Bytes bytes_of(const T* values, size_t count) {
  const auto bytes = std::as_bytes(std::span(values, count));
  return {bytes.begin(), bytes.end()};
}

template <class T>
Bytes bytes_of(const T& value) {
  return bytes_of(&value, 1);
}

HRESULT write_answer(const Bytes& answer, size_t size, void* result) {
  if (size < answer.size()) {
    return E_INVALIDARG;
  }
  std::memcpy(result, answer.data(), answer.size());
  return S_OK;
}

bool has_attribute(const GUID& attribute) {
  return attribute == DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE ||
         attribute == DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS ||
         attribute == DXCORE_ADAPTER_ATTRIBUTE_D3D11_GRAPHICS;
}

class Adapter : public ComObject<Adapter, IDXCoreAdapter> {
 public:
  static constexpr auto kName = "IDXCoreAdapter";
  static void list_methods(Methods& methods) {
    methods.add<&Adapter::is_attribute_supported>(&IDXCoreAdapter::IsAttributeSupported);
    methods.add<&Adapter::is_property_supported>(&IDXCoreAdapter::IsPropertySupported);
    methods.add<&Adapter::get_property>(&IDXCoreAdapter::GetProperty);
    methods.add<&Adapter::get_property_size>(&IDXCoreAdapter::GetPropertySize);
    methods.add<&Adapter::query_state>(&IDXCoreAdapter::QueryState);
  }

  explicit Adapter(uint32_t index) : index_(index), gpu_(machine().gpus.at(index)) {}

 private:
  Bytes value_of(DXCoreAdapterProperty property) const {
    switch (property) {
      case DXCoreAdapterProperty::InstanceLuid:
        return bytes_of(LUID{.LowPart = index_});
      case DXCoreAdapterProperty::DriverVersion:
        return bytes_of(gpu_.driver_version);
      case DXCoreAdapterProperty::DriverDescription:
        return bytes_of(gpu_.name.c_str(), gpu_.name.size() + 1);
      case DXCoreAdapterProperty::HardwareID:
        return bytes_of(DXCoreHardwareID{.vendorID = gpu_.vendor_id, .deviceID = gpu_.device_id});
      case DXCoreAdapterProperty::KmdModelVersion:
        return bytes_of(kWddm32);
      case DXCoreAdapterProperty::DedicatedAdapterMemory:
        return bytes_of(gpu_.memory_bytes);
      case DXCoreAdapterProperty::SharedSystemMemory:
        return bytes_of(kSharedMemoryBytes);
      case DXCoreAdapterProperty::DedicatedSystemMemory:
        return bytes_of(uint64_t{0});
      case DXCoreAdapterProperty::IsHardware:
        return bytes_of(gpu_.hardware);
      case DXCoreAdapterProperty::IsIntegrated:
        return bytes_of(gpu_.integrated);
      default:
        not_simulated("adapter property ", static_cast<uint32_t>(property));
    }
  }

  bool is_attribute_supported(REFGUID attribute) { return has_attribute(attribute); }

  bool is_property_supported(DXCoreAdapterProperty property) {
    return property <= DXCoreAdapterProperty::IsDetachable;
  }

  HRESULT get_property(DXCoreAdapterProperty property, size_t size, void* result) {
    return write_answer(value_of(property), size, result);
  }

  HRESULT get_property_size(DXCoreAdapterProperty property, size_t* size) {
    *size = value_of(property).size();
    return S_OK;
  }

  HRESULT query_state(DXCoreAdapterState state, size_t input_size, const void* input, size_t size,
                      void* result) {
    if (state != DXCoreAdapterState::AdapterMemoryBudget) {
      not_simulated("adapter state ", static_cast<uint32_t>(state));
    }
    if (input_size != sizeof(DXCoreAdapterMemoryBudgetNodeSegmentGroup)) {
      return E_INVALIDARG;
    }
    const auto& segment = *static_cast<const DXCoreAdapterMemoryBudgetNodeSegmentGroup*>(input);
    const bool local = segment.segmentGroup == DXCoreSegmentGroup::Local;
    const DXCoreAdapterMemoryBudget budget{.budget =
                                               local ? gpu_.memory_bytes : kSharedMemoryBytes};
    return write_answer(bytes_of(budget), size, result);
  }

  uint32_t index_;
  const Gpu& gpu_;
};

class AdapterList : public ComObject<AdapterList, IDXCoreAdapterList> {
 public:
  static constexpr auto kName = "IDXCoreAdapterList";
  static void list_methods(Methods& methods) {
    methods.add<&AdapterList::get_adapter>(&IDXCoreAdapterList::GetAdapter);
    methods.add<&AdapterList::get_adapter_count>(&IDXCoreAdapterList::GetAdapterCount);
    methods.add<&AdapterList::sort>(&IDXCoreAdapterList::Sort);
  }

  // A list has no order until it is sorted, so it starts with the slowest GPU.
  explicit AdapterList(size_t count) : gpu_indices_(count) {
    std::iota(gpu_indices_.rbegin(), gpu_indices_.rend(), 0);
  }

 private:
  HRESULT get_adapter(uint32_t index, REFIID iid, void** result) {
    if (index >= gpu_indices_.size()) {
      return E_INVALIDARG;
    }
    return Adapter::create(iid, result, gpu_indices_[index]);
  }

  uint32_t get_adapter_count() { return gpu_indices_.size(); }

  HRESULT sort(uint32_t count, const DXCoreAdapterPreference* preferences) {
    if (count == 0 || preferences == nullptr) {
      return E_INVALIDARG;
    }
    if (std::count(preferences, preferences + count, DXCoreAdapterPreference::MinimumPower) != 0) {
      not_simulated("sorting adapters by power");
    }
    std::ranges::sort(gpu_indices_);
    return S_OK;
  }

  std::vector<uint32_t> gpu_indices_;
};

class AdapterFactory : public ComObject<AdapterFactory, IDXCoreAdapterFactory> {
 public:
  static constexpr auto kName = "IDXCoreAdapterFactory";
  static void list_methods(Methods& methods) {
    methods.add<&AdapterFactory::create_list>(&IDXCoreAdapterFactory::CreateAdapterList);
  }

 private:
  HRESULT create_list(uint32_t count, const GUID* attributes, REFIID iid, void** result) {
    if (count == 0 || attributes == nullptr) {
      return E_INVALIDARG;
    }
    const bool matches = std::all_of(attributes, attributes + count, has_attribute);
    return AdapterList::create(iid, result, matches ? machine().gpus.size() : 0);
  }
};

}  // namespace
}  // namespace wsl_sim

extern "C" {

// The marker by which a program tells this library from Microsoft's.
extern const bool tfdml_simulated_wsl = true;

// For a script under test, which reaches them through ctypes.
void wsl_sim_inject(const char* description) {
  wsl_sim::inject(description);
}

void wsl_sim_clear_faults() {
  wsl_sim::clear_faults();
}

uint64_t wsl_sim_pending_faults() {
  return wsl_sim::pending_faults();
}

uint64_t wsl_sim_resident_bytes() {
  return wsl_sim::resident_bytes();
}

HRESULT DXCoreCreateAdapterFactory(REFIID iid, void** factory) {
  return wsl_sim::AdapterFactory::create(iid, factory);
}
}
