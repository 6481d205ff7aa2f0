// libd3d12.so: the entry points. As under WSL, the objects are in libd3d12core.so.
#include <csignal>

#include "com.h"
#include "device.h"
#include "machine.h"

template <>
GUID uuidof<ID3DBlob>() {
  return IID_ID3D10Blob;
}

namespace wsl_sim {
namespace {

class Blob : public ComObject<Blob, ID3DBlob> {
 public:
  static constexpr auto kName = "ID3DBlob";
  static void list_methods(Methods& methods) {
    methods.add<&Blob::data>(&ID3DBlob::GetBufferPointer);
    methods.add<&Blob::size>(&ID3DBlob::GetBufferSize);
  }

  explicit Blob(Vkd3dObject<ID3DBlob> inner) : inner_(std::move(inner)) {}

 private:
  void* data() { return inner_.call(&ID3DBlob::GetBufferPointer); }
  SIZE_T size() { return inner_.call(&ID3DBlob::GetBufferSize); }

  Vkd3dObject<ID3DBlob> inner_;
};

void hand_over(Vkd3dObject<ID3DBlob> inner, ID3DBlob** result) {
  if (result == nullptr) {
    return;
  }
  *result = nullptr;
  if (inner.get() != nullptr) {
    Blob::create(uuidof<ID3DBlob>(), reinterpret_cast<void**>(result), std::move(inner));
  }
}

const Gpu& gpu_of(IUnknown* adapter) {
  if (adapter == nullptr) {
    not_simulated("a default adapter");
  }
  LUID luid{};
  static_cast<IDXCoreAdapter*>(adapter)->GetProperty(DXCoreAdapterProperty::InstanceLuid, &luid);
  return machine().gpus.at(luid.LowPart);
}

}  // namespace
}  // namespace wsl_sim

extern "C" {

HRESULT D3D12CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID iid, void** device) {
  const wsl_sim::Gpu& gpu = wsl_sim::gpu_of(adapter);
  wsl_sim::unload_core_at_exit();
  if (gpu.defect == wsl_sim::Defect::crash) {
    std::raise(SIGSEGV);
  }
  if (gpu.defect == wsl_sim::Defect::no_device) {
    return DXGI_ERROR_UNSUPPORTED;
  }
  return wsl_sim::create_device(gpu, level, iid, device);
}

HRESULT D3D12SerializeVersionedRootSignature(const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* description,
                                             ID3DBlob** blob, ID3DBlob** errors) {
  wsl_sim::Vkd3dObject<ID3DBlob> inner_blob;
  wsl_sim::Vkd3dObject<ID3DBlob> inner_errors;
  const HRESULT status = vkd3d_serialize_versioned_root_signature(
      description, reinterpret_cast<ID3DBlob**>(inner_blob.put()),
      reinterpret_cast<ID3DBlob**>(inner_errors.put()));
  wsl_sim::hand_over(std::move(inner_blob), blob);
  wsl_sim::hand_over(std::move(inner_errors), errors);
  return status;
}

HRESULT D3D12SerializeRootSignature(const D3D12_ROOT_SIGNATURE_DESC* description,
                                    D3D_ROOT_SIGNATURE_VERSION version, ID3DBlob** blob,
                                    ID3DBlob** errors) {
  if (version != D3D_ROOT_SIGNATURE_VERSION_1_0) {
    return E_INVALIDARG;
  }
  const D3D12_VERSIONED_ROOT_SIGNATURE_DESC versioned{.Version = version, .Desc_1_0 = *description};
  return D3D12SerializeVersionedRootSignature(&versioned, blob, errors);
}
}
