#include "rig.h"

#include <sys/eventfd.h>
#include <unistd.h>
#include <vkd3d_shader.h>

#include <array>
#include <cstring>
#include <stdexcept>
#include <string>

extern "C" HRESULT DXCoreCreateAdapterFactory(REFIID iid, void** factory);

namespace scenarios {
namespace {

constexpr const char* kShader = R"(
  RWByteAddressBuffer data : register(u0);
  cbuffer Parameters : register(b0) { uint number; }
  [numthreads(1, 1, 1)] void main() { data.Store(0, number * number); })";

void check(HRESULT result) {
  if (FAILED(result)) {
    throw std::runtime_error("a call failed with " + std::to_string(result));
  }
}

ID3D12Device* create_device() {
  IDXCoreAdapterFactory* factory = nullptr;
  IDXCoreAdapterList* adapters = nullptr;
  IDXCoreAdapter* adapter = nullptr;
  ID3D12Device* device = nullptr;
  check(DXCoreCreateAdapterFactory(IID_PPV_ARGS(&factory)));
  check(factory->CreateAdapterList(1, &DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE, &adapters));
  check(adapters->GetAdapter(0, &adapter));
  check(D3D12CreateDevice(adapter, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
  return device;
}

ID3D12RootSignature* create_root_signature(ID3D12Device* device) {
  const D3D12_DESCRIPTOR_RANGE range{.RangeType = D3D12_DESCRIPTOR_RANGE_TYPE_UAV,
                                     .NumDescriptors = 1};
  const std::array<D3D12_ROOT_PARAMETER, 2> parameters{
      {{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
        .DescriptorTable = {1, &range}},
       {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV, .Descriptor = {}}}};
  const D3D12_ROOT_SIGNATURE_DESC description{parameters.size(), parameters.data()};
  ID3DBlob* blob = nullptr;
  check(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
  ID3D12RootSignature* signature = nullptr;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    IID_PPV_ARGS(&signature)));
  return signature;
}

// vkd3d's own HLSL compiler keeps these tests apart from the plugin's DXC.
D3D12_SHADER_BYTECODE compile_shader() {
  const vkd3d_shader_hlsl_source_info hlsl{.type = VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO,
                                           .profile = "cs_5_0"};
  const vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                       .next = &hlsl,
                                       .source = {kShader, std::strlen(kShader)},
                                       .source_type = VKD3D_SHADER_SOURCE_HLSL,
                                       .target_type = VKD3D_SHADER_TARGET_DXBC_TPF};
  vkd3d_shader_code code{};
  check(vkd3d_shader_compile(&info, &code, nullptr));
  return {code.code, code.size};
}

}  // namespace

Rig::Rig() : device(create_device()), root_signature(create_root_signature(device)) {
  constexpr auto kType = D3D12_COMMAND_LIST_TYPE_COMPUTE;
  const D3D12_COMMAND_QUEUE_DESC queue_description{.Type = kType};
  check(device->CreateCommandQueue(&queue_description, IID_PPV_ARGS(&queue)));
  check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
  check(device->CreateCommandAllocator(kType, IID_PPV_ARGS(&allocator)));
  check(device->CreateCommandList(0, kType, allocator, nullptr, IID_PPV_ARGS(&list)));
  const D3D12_COMPUTE_PIPELINE_STATE_DESC pipeline_description{root_signature, compile_shader()};
  check(device->CreateComputePipelineState(&pipeline_description, IID_PPV_ARGS(&pipeline)));
  const D3D12_QUERY_HEAP_DESC query_description{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 1};
  check(device->CreateQueryHeap(&query_description, IID_PPV_ARGS(&queries)));

  data = create_buffer(D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON,
                       D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
  parameters = create_buffer(D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON);
  upload = create_buffer(D3D12_HEAP_TYPE_UPLOAD, D3D12_RESOURCE_STATE_GENERIC_READ);
  readback = create_buffer(D3D12_HEAP_TYPE_READBACK, D3D12_RESOURCE_STATE_COPY_DEST);
  descriptors = create_descriptor_heap();
  write_view(data);
  bind();
}

ID3D12Resource* Rig::create_buffer(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_STATES state,
                                   D3D12_RESOURCE_FLAGS flags) const {
  const D3D12_HEAP_PROPERTIES properties{.Type = heap};
  const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = kBufferBytes,
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc = {.Count = 1},
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                        .Flags = flags};
  ID3D12Resource* buffer = nullptr;
  check(device->CreateCommittedResource(&properties, D3D12_HEAP_FLAG_NONE, &description, state,
                                        nullptr, IID_PPV_ARGS(&buffer)));
  return buffer;
}

ID3D12DescriptorHeap* Rig::create_descriptor_heap() const {
  const D3D12_DESCRIPTOR_HEAP_DESC description{.Type = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV,
                                               .NumDescriptors = 1,
                                               .Flags = D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
  ID3D12DescriptorHeap* heap = nullptr;
  check(device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&heap)));
  return heap;
}

void Rig::write_view(ID3D12Resource* buffer, UINT first_word, UINT words) const {
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view{
      .Format = DXGI_FORMAT_R32_TYPELESS,
      .ViewDimension = D3D12_UAV_DIMENSION_BUFFER,
      .Buffer = {
          .FirstElement = first_word, .NumElements = words, .Flags = D3D12_BUFFER_UAV_FLAG_RAW}};
  device->CreateUnorderedAccessView(buffer, nullptr, &view,
                                    descriptors->GetCPUDescriptorHandleForHeapStart());
}

void Rig::bind() const {
  list->SetDescriptorHeaps(1, &descriptors);
  list->SetComputeRootSignature(root_signature);
  list->SetPipelineState(pipeline);
  list->SetComputeRootDescriptorTable(0, descriptors->GetGPUDescriptorHandleForHeapStart());
  set_constants(upload);
}

void Rig::set_constants(ID3D12Resource* buffer, uint64_t offset) const {
  list->SetComputeRootConstantBufferView(1, buffer->GetGPUVirtualAddress() + offset);
}

void Rig::copy(ID3D12Resource* target, ID3D12Resource* source, uint64_t target_offset) const {
  list->CopyBufferRegion(target, target_offset, source, 0, 16);
}

void Rig::transition(ID3D12Resource* buffer, D3D12_RESOURCE_STATES before,
                     D3D12_RESOURCE_STATES after) const {
  const D3D12_RESOURCE_BARRIER barrier{
      .Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
      .Transition = {buffer, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, before, after}};
  list->ResourceBarrier(1, &barrier);
}

void Rig::execute() {
  ID3D12CommandList* lists = list;
  queue->ExecuteCommandLists(1, &lists);
  check(queue->Signal(fence, ++submissions));
}

void Rig::close_and_execute() {
  check(list->Close());
  execute();
}

void Rig::wait() const {
  const int event = eventfd(0, 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  check(fence->SetEventOnCompletion(submissions, reinterpret_cast<HANDLE>(intptr_t{event})));
  eventfd_t signals = 0;
  eventfd_read(event, &signals);
  close(event);
}

void Rig::reopen() const {
  check(allocator->Reset());
  check(list->Reset(allocator, nullptr));
}

uint32_t* map_words(ID3D12Resource* buffer) {
  void* memory = nullptr;
  check(buffer->Map(0, nullptr, &memory));
  return static_cast<uint32_t*>(memory);
}

}  // namespace scenarios
