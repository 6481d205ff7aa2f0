// DirectML answers a bad binding by removing its device, so each is checked here first.
#include "device/directml/recorder.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace tfdml::directml {
namespace {

constexpr UINT kPageDescriptors = 1024;
constexpr auto kDescriptorType = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;

// A binding without a buffer stands for an absent one.
DML_BUFFER_BINDING whole(const d3d12::D3d12Buffer* buffer) {
  if (buffer == nullptr) {
    return {};
  }
  return {buffer->resource(), 0, buffer->allocated_bytes()};
}

DML_BINDING_DESC describe(const DML_BUFFER_BINDING& binding) {
  if (binding.Buffer == nullptr) {
    return {DML_BINDING_TYPE_NONE, nullptr};
  }
  return {DML_BINDING_TYPE_BUFFER, &binding};
}

void bind_if_present(IDMLBindingTable* table,
                     void (IDMLBindingTable::*method)(const DML_BINDING_DESC*),
                     const DML_BUFFER_BINDING& binding) {
  if (binding.Buffer != nullptr) {
    const DML_BINDING_DESC description = describe(binding);
    (table->*method)(&description);
  }
}

void bind_output(IDMLBindingTable* table, const DML_BUFFER_BINDING& binding) {
  const DML_BINDING_DESC description = describe(binding);
  table->BindOutputs(1, &description);
}

void expect_apart(const DML_BUFFER_BINDING& a, const DML_BUFFER_BINDING& b) {
  expect(a.Buffer == nullptr || a.Buffer != b.Buffer || a.Offset + a.SizeInBytes <= b.Offset ||
             b.Offset + b.SizeInBytes <= a.Offset,
         "a DirectML operator would write memory that it also uses otherwise");
}

}  // namespace

void Recorder::reset() {
  executions_.clear();
  for (DescriptorPage& page : pages_) {
    page.used = 0;
  }
}

Recorder::DescriptorPage& Recorder::page_with_room(UINT descriptors) {
  for (DescriptorPage& page : pages_) {
    if (page.used + descriptors <= page.capacity) {
      return page;
    }
  }
  DescriptorPage page{.capacity = std::max(descriptors, kPageDescriptors)};
  const D3D12_DESCRIPTOR_HEAP_DESC description{.Type = kDescriptorType,
                                               .NumDescriptors = page.capacity,
                                               .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  d3d12::check(device_->CreateDescriptorHeap(&description, IID_PPV_ARGS(&page.heap)),
               "create a descriptor heap", device_);
  return pages_.emplace_back(std::move(page));
}

Recorder::Table Recorder::create_table(IDMLDevice* device, IDMLDispatchable* dispatchable) {
  // An initializer may need none, but its handles must still lie inside a heap.
  const UINT count = std::max(binding_properties(dispatchable).RequiredDescriptorCount, 1U);
  DescriptorPage& page = page_with_room(count);
  const size_t offset =
      size_t{page.used} * device_->GetDescriptorHandleIncrementSize(kDescriptorType);
  page.used += count;

  Table table{.heap = page.heap.Get()};
  table.description = {
      .Dispatchable = dispatchable,
      .CPUDescriptorHandle = {d3d12::first_cpu_descriptor(page.heap.Get()).ptr + offset},
      .GPUDescriptorHandle = {d3d12::first_gpu_descriptor(page.heap.Get()).ptr + offset},
      .SizeInDescriptors = count};
  check(device->CreateBindingTable(&table.description, IID_PPV_ARGS(&table.bindings)),
        "create a binding table", device);
  return table;
}

DML_BUFFER_BINDING Recorder::locate(HeapPlace place, uint64_t bytes, UINT alignment) const {
  if (bytes == 0) {
    return {};
  }
  const d3d12::D3d12Buffer* heap = bindings_.heap_at(place.slot);
  expect(heap != nullptr && place.offset + bytes <= heap->allocated_bytes(),
         "a DirectML binding leaves its heap");
  expect(place.offset % alignment == 0, "a DirectML binding at offset ", place.offset,
         " is not aligned to ", alignment, " bytes");
  return {heap->resource(), place.offset, bytes};
}

void Recorder::bind(const CompiledOperator& op, const OperatorPlaces& places,
                    const Table& table) const {
  const OperatorSpec& spec = op.spec;
  const auto tensor = [&](HeapPlace place, const std::optional<Tensor>& described) {
    const uint64_t bytes = described ? tensor_bytes(*described, spec.half) : 0;
    return locate(place, bytes, DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT);
  };
  const std::array inputs{tensor(places.a, spec.a), tensor(places.b, spec.b),
                          tensor(places.bias, spec.bias)};
  const DML_BUFFER_BINDING output = tensor(places.output, spec.output);
  const DML_BUFFER_BINDING temporary =
      locate(places.temporary, op.temporary_bytes(), DML_TEMPORARY_BUFFER_ALIGNMENT);
  expect_apart(output, temporary);
  for (const DML_BUFFER_BINDING& input : inputs) {
    expect_apart(input, output);
    expect_apart(input, temporary);
  }

  IDMLBindingTable* bindings = table.bindings.Get();
  const std::array described{describe(inputs[0]), describe(inputs[1]), describe(inputs[2])};
  bindings->BindInputs(described.size(), described.data());
  bind_output(bindings, output);
  bind_if_present(bindings, &IDMLBindingTable::BindTemporaryResource, temporary);
  bind_if_present(bindings, &IDMLBindingTable::BindPersistentResource, whole(op.persistent.get()));
}

void Recorder::make_writable(const d3d12::D3d12Buffer* buffer) {
  if (buffer != nullptr) {
    barriers_.transition(buffer->resource(), D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  }
}

void Recorder::record(ID3D12GraphicsCommandList* list, IDMLDevice* device, const Table& table) {
  if (recorder_ == nullptr) {
    check(device->CreateCommandRecorder(IID_PPV_ARGS(&recorder_)), "create a recorder", device);
  }
  barriers_.prepare_dispatch();
  barriers_.flush(list);
  list->SetDescriptorHeaps(1, &table.heap);
  recorder_->RecordDispatch(list, table.description.Dispatchable, table.bindings.Get());
  check(device->GetDeviceRemovedReason(), "record an operator", device);
}

void Recorder::initialize(ID3D12GraphicsCommandList* list, const CompiledOperator& op) {
  // It has no inputs: DirectML owns no tensor, since weights change while training.
  const Table table = create_table(op.device.Get(), op.initializer.Get());
  bind_output(table.bindings.Get(), whole(op.persistent.get()));
  bind_if_present(table.bindings.Get(), &IDMLBindingTable::BindTemporaryResource,
                  whole(op.initializer_temporary.get()));
  make_writable(op.persistent.get());
  make_writable(op.initializer_temporary.get());
  record(list, op.device.Get(), table);
}

void Recorder::execute(ID3D12GraphicsCommandList* list, const CompiledOperator& op,
                       const OperatorPlaces& places) {
  Table table = create_table(op.device.Get(), op.compiled.Get());
  bind(op, places, table);
  make_writable(op.persistent.get());
  record(list, op.device.Get(), table);
  executions_.push_back({&op, std::move(table), places});
}

void Recorder::rebind(size_t index, const OperatorPlaces& places) {
  Execution& execution = executions_.at(index);
  if (execution.places == places) {
    return;
  }
  IDMLDevice* device = execution.op->device.Get();
  // Otherwise a new input could clash with the old output until that is rebound too.
  check(execution.table.bindings->Reset(&execution.table.description), "reset a binding table",
        device);
  bind(*execution.op, places, execution.table);
  check(device->GetDeviceRemovedReason(), "rebind an operator", device);
  execution.places = places;
}

}  // namespace tfdml::directml
