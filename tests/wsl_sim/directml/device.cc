// The stand-in's device and entry point. WSL_SIM_DIRECTML lists the ways in which it misbehaves.
#include "device/device.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

#include "binding_table.h"
#include "command_list.h"

namespace wsl_sim::directml {
namespace {

bool behaves(const std::string& how) {
  const char* list = std::getenv("WSL_SIM_DIRECTML");
  return list != nullptr &&
         ("," + std::string(list) + ",").find("," + how + ",") != std::string::npos;
}

bool has_fault(const std::string& fault, const Problem& problem) {
  constexpr uint64_t kLarge = 1 << 20;
  return behaves(fault) || (behaves(fault + "-when-large") && problem.multiply_adds > kLarge);
}

struct Operator final : DeviceChild<IDMLOperator> {
  explicit Operator(const DML_OPERATOR_DESC& description) : problem(read_problem(description)) {}

  Problem problem;
};

class CommandRecorder final : public DeviceChild<IDMLCommandRecorder> {
 public:
  explicit CommandRecorder(std::shared_ptr<const Shaders> shaders) : shaders_(std::move(shaders)) {}

  void RecordDispatch(ID3D12CommandList* list, IDMLDispatchable* dispatchable,
                      IDMLBindingTable* bindings) override {
    require(bindings != nullptr, "a dispatch has no binding table");
    auto* commands = static_cast<ID3D12GraphicsCommandList*>(list);
    static_cast<BindingTable*>(bindings)->record(commands, dispatchable, *shaders_);
    // Only the clock changes, so that no test depends on how long something really takes.
    constexpr double kFactor = 1e4;
    if (behaves("fast") || behaves("slow")) {
      CommandList::from(list).recording().scale_time(behaves("slow") ? kFactor : 1 / kFactor);
    }
  }

 private:
  std::shared_ptr<const Shaders> shaders_;
};

class Device final : public Object<IDMLDevice> {
 public:
  explicit Device(ID3D12Device* d3d12)
      : d3d12_(d3d12), shaders_(std::make_shared<const Shaders>(d3d12)) {}

  HRESULT CheckFeatureSupport(DML_FEATURE feature, UINT query_size, const void* query,
                              UINT support_size, void* support) override {
    if (feature != DML_FEATURE_TENSOR_DATA_TYPE_SUPPORT) {
      not_simulated("DirectML feature ", feature);
    }
    using Query = DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT;
    using Support = DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT;
    require(query_size == sizeof(Query) && support_size == sizeof(Support),
            "a DirectML feature query has the wrong size");
    const DML_TENSOR_DATA_TYPE type = static_cast<const Query*>(query)->DataType;
    static_cast<Support*>(support)->IsSupported =
        type == DML_TENSOR_DATA_TYPE_FLOAT32 ||
        (type == DML_TENSOR_DATA_TYPE_FLOAT16 && !behaves("no-float16"));
    return S_OK;
  }

  HRESULT CreateOperator(const DML_OPERATOR_DESC* description, REFIID iid, void** result) override {
    return create<IDMLOperator, Operator>(iid, result, *description);
  }

  HRESULT CompileOperator(IDMLOperator* op, DML_EXECUTION_FLAGS flags, REFIID iid,
                          void** result) override {
    Problem problem = static_cast<Operator*>(op)->problem;
    require(problem.numbers.half == 0 || !behaves("no-float16"), "FLOAT16 is not supported");
    if (has_fault("crash", problem)) {
      std::raise(SIGSEGV);
    }
    while (has_fault("hang", problem)) {
      pause();
    }
    if (has_fault("refuse", problem)) {
      return E_INVALIDARG;
    }
    if (has_fault("wrong", problem)) {
      problem.numbers.alpha *= 1.02F;
    }
    const bool late_binding = (flags & DML_EXECUTION_FLAG_DESCRIPTORS_VOLATILE) != 0;
    return create<IDMLCompiledOperator, CompiledOperator>(iid, result, problem, late_binding,
                                                          upload(problem.numbers));
  }

  HRESULT CreateOperatorInitializer(UINT count, IDMLCompiledOperator* const* operators, REFIID iid,
                                    void** result) override {
    if (count != 1) {
      not_simulated("an initializer of ", count, " operators");
    }
    return create<IDMLOperatorInitializer, Initializer>(
        iid, result, static_cast<CompiledOperator*>(operators[0]));
  }

  HRESULT CreateCommandRecorder(REFIID iid, void** result) override {
    return create<IDMLCommandRecorder, CommandRecorder>(iid, result, shaders_);
  }

  HRESULT CreateBindingTable(const DML_BINDING_TABLE_DESC* description, REFIID iid,
                             void** result) override {
    return create<IDMLBindingTable, BindingTable>(iid, result, d3d12_.Get(), description);
  }

  // Where DirectML would remove its device, the stand-in aborts.
  HRESULT GetDeviceRemovedReason() override { return d3d12_->GetDeviceRemovedReason(); }

  HRESULT Evict(UINT /*count*/, IDMLPageable* const* /*objects*/) override {
    not_simulated("residency in DirectML");
  }
  HRESULT MakeResident(UINT /*count*/, IDMLPageable* const* /*objects*/) override {
    not_simulated("residency in DirectML");
  }
  HRESULT GetParentDevice(REFIID /*iid*/, void** /*result*/) override {
    not_simulated("GetParentDevice");
  }

 private:
  ComPtr<ID3D12Resource> upload(const Numbers& numbers) const {
    const D3D12_HEAP_PROPERTIES heap{.Type = D3D12_HEAP_TYPE_UPLOAD};
    const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                          .Width = tfdml::kParameterWindowBytes,
                                          .Height = 1,
                                          .DepthOrArraySize = 1,
                                          .MipLevels = 1,
                                          .SampleDesc = {.Count = 1},
                                          .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    ComPtr<ID3D12Resource> buffer;
    void* memory = nullptr;
    if (FAILED(d3d12_->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description,
                                               D3D12_RESOURCE_STATE_GENERIC_READ, nullptr,
                                               IID_PPV_ARGS(&buffer))) ||
        FAILED(buffer->Map(0, nullptr, &memory))) {
      abort_with("the DirectML stand-in cannot allocate memory");
    }
    std::memcpy(memory, &numbers, sizeof(numbers));
    buffer->Unmap(0, nullptr);
    return buffer;
  }

  ComPtr<ID3D12Device> d3d12_;
  std::shared_ptr<const Shaders> shaders_;
};

}  // namespace
}  // namespace wsl_sim::directml

extern "C" HRESULT DMLCreateDevice1(ID3D12Device* device, DML_CREATE_DEVICE_FLAGS flags,
                                    DML_FEATURE_LEVEL level, REFIID iid, void** result) {
  namespace directml = wsl_sim::directml;
  wsl_sim::require(flags == DML_CREATE_DEVICE_FLAG_NONE, "WSL has no DirectML debug layer");
  if (level > (directml::behaves("old") ? DML_FEATURE_LEVEL_3_0 : DML_FEATURE_LEVEL_5_0)) {
    return DXGI_ERROR_UNSUPPORTED;
  }
  return directml::create<IDMLDevice, directml::Device>(iid, result, device);
}
