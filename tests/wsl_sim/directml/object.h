// What all objects of the DirectML stand-in share.
#pragma once

#include <atomic>
#include <utility>

#include "device/directml/header.h"
#include "report.h"

namespace wsl_sim::directml {

using Microsoft::WRL::ComPtr;

// NOLINTBEGIN(readability-identifier-naming): COM names the methods.
template <class Interface>
class Object : public Interface {
 public:
  virtual ~Object() = default;

  ULONG AddRef() override { return ++references_; }

  ULONG Release() override {
    const ULONG remaining = --references_;
    if (remaining == 0) {
      delete this;
    }
    return remaining;
  }

  HRESULT QueryInterface(REFIID /*iid*/, void** /*result*/) override {
    not_simulated("QueryInterface in DirectML");
  }
  HRESULT GetPrivateData(REFGUID /*guid*/, UINT* /*size*/, void* /*data*/) override {
    not_simulated("private data in DirectML");
  }
  HRESULT SetPrivateData(REFGUID /*guid*/, UINT /*size*/, const void* /*data*/) override {
    not_simulated("private data in DirectML");
  }
  HRESULT SetPrivateDataInterface(REFGUID /*guid*/, IUnknown* /*data*/) override {
    not_simulated("private data in DirectML");
  }
  HRESULT SetName(PCWSTR /*name*/) override { not_simulated("names in DirectML"); }

 private:
  std::atomic<ULONG> references_ = 1;
};

template <class Interface>
class DeviceChild : public Object<Interface> {
 public:
  HRESULT GetDevice(REFIID /*iid*/, void** /*result*/) override {
    not_simulated("GetDevice in DirectML");
  }
};
// NOLINTEND(readability-identifier-naming)

template <class Interface, class Implementation, class... Arguments>
HRESULT create(REFIID iid, void** result, Arguments&&... arguments) {
  require(iid == __uuidof(Interface), "DirectML is asked for the wrong interface");
  *result = static_cast<Interface*>(new Implementation(std::forward<Arguments>(arguments)...));
  return S_OK;
}

}  // namespace wsl_sim::directml
