// DirectML on one Direct3D 12 device.
#pragma once

#include <memory>
#include <mutex>

#include "device/d3d12/resources.h"
#include "device/directml/header.h"
#include "device/directml/operator_spec.h"

namespace tfdml::directml {

using Microsoft::WRL::ComPtr;

// `action` completes "could not …". If `device` has been removed, the error says so.
void check(HRESULT result, const char* action, IDMLDevice* device);

// A compiled operator and the memory that it keeps.
struct CompiledOperator final : Operator {
  size_t temporary_bytes() const override { return needs.TemporaryResourceSize; }

  OperatorSpec spec;
  ComPtr<IDMLDevice> device;
  ComPtr<IDMLCompiledOperator> compiled;
  DML_BINDING_PROPERTIES needs{};
  ComPtr<IDMLOperatorInitializer> initializer;
  // Each is null if DirectML asks for none.
  std::unique_ptr<d3d12::D3d12Buffer> persistent;
  std::unique_ptr<d3d12::D3d12Buffer> initializer_temporary;
};

// Loads the library on first use. Thread-safe.
class Engine {
 public:
  explicit Engine(ID3D12Device* device) : d3d12_(device) {}

  std::unique_ptr<Operator> compile(const OperatorSpec& spec);

 private:
  IDMLDevice* device();
  std::unique_ptr<d3d12::D3d12Buffer> allocate(uint64_t bytes) const;

  ID3D12Device* d3d12_;
  std::mutex mutex_;
  ComPtr<IDMLDevice> device_;
};

}  // namespace tfdml::directml
