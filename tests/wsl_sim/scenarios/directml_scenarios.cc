// Uses the DirectML stand-in correctly, or with the one mistake that the argument names.
#include <array>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <string>

#include "device/directml/header.h"
#include "rig.h"

namespace scenarios {
namespace {

constexpr UINT kDescriptorsPerTable = 8;
constexpr auto kViews = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;

// Multiplies the 2 x 2 matrices at the start of the rig's data. Each field can be spoiled.
struct Gemm {
  void run();
  IDMLBindingTable* create_table(IDMLDispatchable* dispatchable, UINT index);
  void initialize();
  void bind() const;
  void barrier() const;
  void print_output();

  Rig rig;
  std::array<UINT, 4> sizes{1, 1, 2, 2};
  std::array<UINT, 4> output_sizes = sizes;
  DML_BUFFER_TENSOR_DESC matrix{.DataType = DML_TENSOR_DATA_TYPE_FLOAT32,
                                .DimensionCount = 4,
                                .Sizes = sizes.data(),
                                .TotalTensorSizeInBytes = 16};
  DML_EXECUTION_FLAGS flags = DML_EXECUTION_FLAG_DESCRIPTORS_VOLATILE;
  UINT input_count = 3;
  DML_BUFFER_BINDING a{rig.data, 0, 16};
  DML_BUFFER_BINDING b{rig.data, 16, 16};
  DML_BUFFER_BINDING output{rig.data, 32, 16};
  DML_BUFFER_BINDING temporary{rig.data, 256, 256};
  DML_BUFFER_BINDING persistent{rig.data, 512, 256};
  bool initializes = true;
  bool waits_for_initializer = true;
  bool sets_heap = true;

  IDMLDevice* device = nullptr;
  IDMLCommandRecorder* recorder = nullptr;
  IDMLCompiledOperator* compiled = nullptr;
  ID3D12DescriptorHeap* heap = nullptr;
  IDMLBindingTable* table = nullptr;
};

DML_BINDING_DESC describe(const DML_BUFFER_BINDING& binding) {
  return {DML_BINDING_TYPE_BUFFER, &binding};
}

IDMLBindingTable* Gemm::create_table(IDMLDispatchable* dispatchable, UINT index) {
  const UINT offset =
      index * kDescriptorsPerTable * rig.device->GetDescriptorHandleIncrementSize(kViews);
  const DML_BINDING_TABLE_DESC description{
      dispatchable,
      {heap->GetCPUDescriptorHandleForHeapStart().ptr + offset},
      {heap->GetGPUDescriptorHandleForHeapStart().ptr + offset},
      kDescriptorsPerTable};
  IDMLBindingTable* created = nullptr;
  device->CreateBindingTable(&description, IID_PPV_ARGS(&created));
  return created;
}

void Gemm::initialize() {
  IDMLOperatorInitializer* initializer = nullptr;
  device->CreateOperatorInitializer(1, &compiled, IID_PPV_ARGS(&initializer));
  IDMLBindingTable* bindings = create_table(initializer, 0);
  const std::array resources{describe(persistent), describe(temporary)};
  bindings->BindOutputs(1, &resources[0]);
  bindings->BindTemporaryResource(&resources[1]);
  recorder->RecordDispatch(rig.list, initializer, bindings);
}

void Gemm::bind() const {
  const std::array inputs{describe(a), describe(b), DML_BINDING_DESC{DML_BINDING_TYPE_NONE}};
  const std::array others{describe(output), describe(temporary), describe(persistent)};
  table->BindInputs(input_count, inputs.data());
  table->BindOutputs(1, &others[0]);
  table->BindTemporaryResource(&others[1]);
  table->BindPersistentResource(&others[2]);
}

void Gemm::barrier() const {
  const D3D12_RESOURCE_BARRIER all{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {}};
  rig.list->ResourceBarrier(1, &all);
}

void Gemm::run() {
  DML_BUFFER_TENSOR_DESC result = matrix;
  result.Sizes = output_sizes.data();
  const DML_TENSOR_DESC operand{DML_TENSOR_TYPE_BUFFER, &matrix};
  const DML_TENSOR_DESC product{DML_TENSOR_TYPE_BUFFER, &result};
  const DML_GEMM_OPERATOR_DESC gemm{&operand, &operand, nullptr, &product, {}, {}, 1};
  const DML_OPERATOR_DESC description{DML_OPERATOR_GEMM, &gemm};
  const D3D12_DESCRIPTOR_HEAP_DESC views{kViews, 2 * kDescriptorsPerTable,
                                         D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  IDMLOperator* op = nullptr;
  DMLCreateDevice1(rig.device, {}, DML_FEATURE_LEVEL_1_0, IID_PPV_ARGS(&device));
  device->CreateOperator(&description, IID_PPV_ARGS(&op));
  device->CompileOperator(op, flags, IID_PPV_ARGS(&compiled));
  device->CreateCommandRecorder(IID_PPV_ARGS(&recorder));
  rig.device->CreateDescriptorHeap(&views, IID_PPV_ARGS(&heap));

  const std::array<float, 8> numbers{1, 2, 3, 4, 5, 6, 7, 8};
  std::memcpy(map_words(rig.upload), numbers.data(), sizeof(numbers));
  rig.list->CopyBufferRegion(rig.data, 0, rig.upload, 0, sizeof(numbers));
  rig.transition(rig.data, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  if (sets_heap) {
    rig.list->SetDescriptorHeaps(1, &heap);
  }
  if (initializes) {
    initialize();
  }
  if (waits_for_initializer) {
    barrier();
  }
  table = create_table(compiled, 1);
  bind();
  recorder->RecordDispatch(rig.list, compiled, table);
}

void Gemm::print_output() {
  rig.wait();
  std::array<float, 4> numbers{};
  std::memcpy(numbers.data(), map_words(rig.readback), sizeof(numbers));
  std::cout << numbers[0] << ' ' << numbers[1] << ' ' << numbers[2] << ' ' << numbers[3] << '\n';
}

void multiply_and_swap(Gemm& gemm) {
  gemm.run();
  Rig& rig = gemm.rig;
  rig.transition(rig.data, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COPY_SOURCE);
  rig.list->CopyBufferRegion(rig.readback, 0, rig.data, gemm.output.Offset, 16);
  rig.close_and_execute();
  gemm.print_output();
  std::swap(gemm.a, gemm.b);
  gemm.bind();
  rig.execute();
  gemm.print_output();
}

Gemm& in_flight(Gemm& gemm) {
  gemm.run();
  gemm.rig.close_and_execute();
  return gemm;
}

void dispatch_without_restoring(Gemm& gemm) {
  gemm.run();
  gemm.rig.list->SetPipelineState(gemm.rig.pipeline);
  gemm.rig.dispatch();
}

using Scenario = std::function<void(Gemm&)>;

Scenario after(const Scenario& spoil) {
  return [spoil](Gemm& gemm) {
    spoil(gemm);
    multiply_and_swap(gemm);
  };
}

std::map<std::string, Scenario> all_scenarios() {
  return {
      {"multiply_and_swap", multiply_and_swap},
      {"empty_tensor", after([](Gemm& gemm) { gemm.sizes[2] = 0; })},
      {"understate_size", after([](Gemm& gemm) { gemm.matrix.TotalTensorSizeInBytes = 12; })},
      {"wrong_output_size", after([](Gemm& gemm) { gemm.output_sizes[3] = 1; })},
      {"omit_optional_input", after([](Gemm& gemm) { gemm.input_count = 2; })},
      {"misalign_input", after([](Gemm& gemm) { gemm.a.Offset = 4; })},
      {"misalign_temporary", after([](Gemm& gemm) { gemm.temporary.Offset = 128; })},
      {"bind_too_little", after([](Gemm& gemm) { gemm.output.SizeInBytes = 12; })},
      {"bind_upload_heap", after([](Gemm& gemm) { gemm.b.Buffer = gemm.rig.upload; })},
      {"work_in_place", after([](Gemm& gemm) { gemm.output = gemm.a; })},
      {"skip_initializer", after([](Gemm& gemm) { gemm.initializes = false; })},
      {"skip_barrier", after([](Gemm& gemm) { gemm.waits_for_initializer = false; })},
      {"skip_heap", after([](Gemm& gemm) { gemm.sets_heap = false; })},
      {"rebind_static", after([](Gemm& gemm) { gemm.flags = DML_EXECUTION_FLAG_NONE; })},
      {"rebind_in_flight", [](Gemm& gemm) { in_flight(gemm).bind(); }},
      {"dispatch_without_restoring", dispatch_without_restoring},
  };
}

}  // namespace
}  // namespace scenarios

int main(int count, char** arguments) {
  const auto known = scenarios::all_scenarios();
  if (count != 2 || !known.contains(arguments[1])) {
    std::cerr << "usage: directml-scenarios NAME\n";
    return 2;
  }
  scenarios::Gemm gemm;
  known.at(arguments[1])(gemm);
}
