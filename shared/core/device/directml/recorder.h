#pragma once

#include <vector>

#include "device/d3d12/barriers.h"
#include "device/directml/engine.h"

namespace tfdml::directml {

// Records operators into one command list. Each gets descriptors that no other list uses, so a
// list can be rebound while another is in flight.
class Recorder {
 public:
  Recorder(ID3D12Device* device, const d3d12::Bindings& bindings, d3d12::Barriers& barriers)
      : device_(device), bindings_(bindings), barriers_(barriers) {}

  // Forgets what was recorded. The list must not be in flight.
  void reset();

  // Each leaves DirectML's descriptor heap, root signature and pipeline set on the list.
  void initialize(ID3D12GraphicsCommandList* list, const CompiledOperator& op);
  void execute(ID3D12GraphicsCommandList* list, const CompiledOperator& op,
               const OperatorPlaces& places);

  void rebind(size_t index, const OperatorPlaces& places);

 private:
  struct DescriptorPage {
    ComPtr<ID3D12DescriptorHeap> heap;
    UINT capacity = 0;
    UINT used = 0;
  };

  struct Table {
    ID3D12DescriptorHeap* heap = nullptr;
    DML_BINDING_TABLE_DESC description{};
    ComPtr<IDMLBindingTable> bindings;
  };

  struct Execution {
    const CompiledOperator* op;
    Table table;
    OperatorPlaces places;
  };

  DescriptorPage& page_with_room(UINT descriptors);
  Table create_table(IDMLDevice* device, IDMLDispatchable* dispatchable);
  DML_BUFFER_BINDING locate(HeapPlace place, uint64_t bytes, UINT alignment) const;
  void bind(const CompiledOperator& op, const OperatorPlaces& places, const Table& table) const;
  void make_writable(const d3d12::D3d12Buffer* buffer);
  void record(ID3D12GraphicsCommandList* list, IDMLDevice* device, const Table& table);

  ID3D12Device* device_;
  const d3d12::Bindings& bindings_;
  d3d12::Barriers& barriers_;
  ComPtr<IDMLCommandRecorder> recorder_;
  std::vector<DescriptorPage> pages_;
  std::vector<Execution> executions_;
};

}  // namespace tfdml::directml
