#include "binding_table.h"

#include "command_list.h"

namespace wsl_sim::directml {
namespace {

constexpr std::array<const char*, kSlotCount> kSlotNames{
    "the first input", "the second input",       "the third input",
    "the output",      "the temporary resource", "the persistent resource"};

Range read_range(const DML_BINDING_DESC* binding) {
  if (binding == nullptr || binding->Type == DML_BINDING_TYPE_NONE) {
    return {};
  }
  require(binding->Type == DML_BINDING_TYPE_BUFFER, "a binding is not of one buffer");
  const auto& range = *static_cast<const DML_BUFFER_BINDING*>(binding->Desc);
  return {range.Buffer, Resource::from(range.Buffer).buffer(), range.Offset, range.SizeInBytes};
}

void check_range(const Range& range, const Need& need, const char* name) {
  require(range.buffer->heap_type == D3D12_HEAP_TYPE_DEFAULT, name, " is not in a default heap");
  require(range.offset % need.alignment == 0, name, " is not aligned to ", need.alignment,
          " bytes");
  require(range.bytes >= need.bytes, name, " has ", range.bytes, " bytes but needs ", need.bytes);
  range.buffer->require_range(range.offset, range.bytes, name);
}

}  // namespace

BindingTable::BindingTable(ID3D12Device* device, const DML_BINDING_TABLE_DESC* description)
    : device_(device) {
  Reset(description);
}

HRESULT BindingTable::Reset(const DML_BINDING_TABLE_DESC* description) {
  if (description == nullptr) {
    not_simulated("an empty binding table");
  }
  description_ = *description;
  dispatchable_ = description->Dispatchable;
  auto* initializer = dynamic_cast<Initializer*>(description->Dispatchable);
  initializes_ = initializer != nullptr;
  operator_ = initializes_ ? initializer->target.Get()
                           : static_cast<CompiledOperator*>(description->Dispatchable);
  require(description->SizeInDescriptors >= kSlotCount, "a binding table has too few descriptors");
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    write_descriptor(static_cast<Slot>(slot), {});
  }
  return S_OK;
}

void BindingTable::BindInputs(UINT count, const DML_BINDING_DESC* bindings) {
  if (initializes_ || count == 0) {
    not_simulated("inputs of an initializer, and unbinding");
  }
  require(count == operator_->problem.inputs.size(), count, " inputs are bound, but there are ",
          operator_->problem.inputs.size(), " with the optional one");
  for (const Slot slot : {kA, kB, kBias}) {
    bind(slot, &bindings[slot]);
  }
  check_hazards();
}

void BindingTable::BindOutputs(UINT count, const DML_BINDING_DESC* bindings) {
  require(count == 1, count, " outputs are bound, but there is 1");
  bind(initializes_ ? kPersistent : kOutput, bindings);
  check_hazards();
}

void BindingTable::BindTemporaryResource(const DML_BINDING_DESC* binding) {
  bind(kTemporary, binding);
  check_hazards();
}

void BindingTable::BindPersistentResource(const DML_BINDING_DESC* binding) {
  require(!initializes_, "an initializer has no persistent resource");
  bind(kPersistent, binding);
  check_hazards();
}

Need BindingTable::need_of(Slot slot) const {
  if (slot == kTemporary) {
    return {dispatchable_->GetBindingProperties().TemporaryResourceSize,
            DML_TEMPORARY_BUFFER_ALIGNMENT};
  }
  if (slot == kPersistent) {
    return {operator_->GetBindingProperties().PersistentResourceSize,
            DML_PERSISTENT_BUFFER_ALIGNMENT};
  }
  if (initializes_) {
    return {};
  }
  return slot == kOutput ? operator_->problem.output : operator_->problem.inputs.at(slot);
}

void BindingTable::bind(Slot slot, const DML_BINDING_DESC* binding) {
  const char* name = kSlotNames.at(slot);
  const Need need = need_of(slot);
  Range range = read_range(binding);
  require((range.buffer != nullptr) == (need.bytes > 0), name,
          need.bytes > 0 ? " is not bound" : " is bound, but the operator has none");
  if (range.buffer) {
    check_range(range, need, name);
  }
  write_descriptor(slot, range);
}

void BindingTable::write_descriptor(Slot slot, const Range& range) {
  ranges_.at(slot) = range;
  D3D12_UNORDERED_ACCESS_VIEW_DESC view{.Format = DXGI_FORMAT_UNKNOWN,
                                        .ViewDimension = D3D12_UAV_DIMENSION_BUFFER};
  view.Buffer = {.FirstElement = range.offset / sizeof(uint32_t),
                 .NumElements = static_cast<UINT>(range.bytes / sizeof(uint32_t)),
                 .StructureByteStride = sizeof(uint32_t)};
  const UINT stride =
      device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
  device_->CreateUnorderedAccessView(range.resource, nullptr, &view,
                                     {description_.CPUDescriptorHandle.ptr + slot * stride});
}

// The documentation does not say when DirectML looks, so this looks after every call.
void BindingTable::check_hazards() const {
  for (const Slot written : {kOutput, kTemporary}) {
    for (uint32_t other = 0; other < kSlotCount; ++other) {
      require(other == written || !ranges_.at(written).overlaps(ranges_.at(other)),
              kSlotNames.at(written), " overlaps ", kSlotNames.at(other));
    }
  }
}

void BindingTable::check_complete() const {
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    require(ranges_.at(slot).buffer || need_of(static_cast<Slot>(slot)).bytes == 0,
            kSlotNames.at(slot), " is not bound");
  }
}

void BindingTable::record(ID3D12GraphicsCommandList* list, IDMLDispatchable* dispatchable,
                          const Shaders& shaders) {
  require(dispatchable == dispatchable_.Get(), "a binding table is for another dispatchable");
  check_complete();
  const Range& persistent = ranges_[kPersistent];
  if (initializes_) {
    operator_->initialized = persistent;
  }
  require(operator_->initialized.buffer != nullptr, "an operator was never initialized");
  require(operator_->initialized.buffer == persistent.buffer &&
              operator_->initialized.offset == persistent.offset,
          "the persistent resource is not the one that was initialized");

  Recording& recording = CommandList::from(list).recording();
  for (uint32_t slot = 0; slot < kSlotCount; ++slot) {
    const Range& range = ranges_.at(slot);
    const bool writes = initializes_ || slot == kOutput || slot == kTemporary;
    recording.use_range({range.buffer, range.offset, range.bytes, writes});
  }
  if (!initializes_ && operator_->late_binding) {
    recording.allow_late_binding(description_.GPUDescriptorHandle, kSlotCount);
  }

  shaders.bind(list, description_.GPUDescriptorHandle, operator_->description.Get());
  if (initializes_) {
    shaders.initialize(list);
  } else {
    shaders.execute(list, operator_->problem.numbers.elements, ranges_[kTemporary].resource);
  }
}

}  // namespace wsl_sim::directml
