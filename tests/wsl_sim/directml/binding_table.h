#pragma once

#include <array>

#include "dispatchable.h"

namespace wsl_sim::directml {

// Checks each binding and writes it into the caller's descriptor heap.
class BindingTable final : public DeviceChild<IDMLBindingTable> {
 public:
  BindingTable(ID3D12Device* device, const DML_BINDING_TABLE_DESC* description);

  void BindInputs(UINT count, const DML_BINDING_DESC* bindings) override;
  void BindOutputs(UINT count, const DML_BINDING_DESC* bindings) override;
  void BindTemporaryResource(const DML_BINDING_DESC* binding) override;
  void BindPersistentResource(const DML_BINDING_DESC* binding) override;
  HRESULT Reset(const DML_BINDING_TABLE_DESC* description) override;

  // Records its dispatchable, which must be `dispatchable`.
  void record(ID3D12GraphicsCommandList* list, IDMLDispatchable* dispatchable,
              const Shaders& shaders);

 private:
  Need need_of(Slot slot) const;
  void bind(Slot slot, const DML_BINDING_DESC* binding);
  void write_descriptor(Slot slot, const Range& range);
  void check_hazards() const;
  void check_complete() const;

  ID3D12Device* device_;
  DML_BINDING_TABLE_DESC description_{};
  ComPtr<IDMLDispatchable> dispatchable_;
  CompiledOperator* operator_ = nullptr;
  bool initializes_ = false;
  std::array<Range, kSlotCount> ranges_;
};

}  // namespace wsl_sim::directml
