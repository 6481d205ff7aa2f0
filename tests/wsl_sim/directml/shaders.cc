#include "shaders.h"

#include <vkd3d_shader.h>

#include <array>
#include <cstring>
#include <string>

namespace wsl_sim::directml {
namespace {

constexpr const char* kSource =
#include "operators.inc"
    ;
constexpr uint32_t kThreads = 64;
constexpr uint32_t kGroupsPerRow = 64;

ComPtr<ID3D12RootSignature> create_root_signature(ID3D12Device* device) {
  const D3D12_DESCRIPTOR_RANGE range{D3D12_DESCRIPTOR_RANGE_TYPE_UAV, kSlotCount};
  // In the opposite order to the plugin's, so that a list cannot get by with the wrong one.
  const std::array<D3D12_ROOT_PARAMETER, 2> parameters{
      {{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV, .Descriptor = {}},
       {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE,
        .DescriptorTable = {1, &range}}}};
  const D3D12_ROOT_SIGNATURE_DESC description{parameters.size(), parameters.data()};
  ComPtr<ID3DBlob> blob;
  ComPtr<ID3D12RootSignature> signature;
  if (FAILED(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob,
                                         nullptr)) ||
      FAILED(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                         IID_PPV_ARGS(&signature)))) {
    abort_with("the DirectML stand-in cannot create its root signature");
  }
  return signature;
}

ComPtr<ID3D12PipelineState> create_pipeline(ID3D12Device* device, ID3D12RootSignature* signature,
                                            const char* entry_point) {
  const vkd3d_shader_hlsl_source_info hlsl{.type = VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO,
                                           .entry_point = entry_point,
                                           .profile = "cs_5_0"};
  const vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                       .next = &hlsl,
                                       .source = {kSource, std::strlen(kSource)},
                                       .source_type = VKD3D_SHADER_SOURCE_HLSL,
                                       .target_type = VKD3D_SHADER_TARGET_DXBC_TPF,
                                       .log_level = VKD3D_SHADER_LOG_ERROR};
  vkd3d_shader_code code{};
  char* messages = nullptr;
  if (vkd3d_shader_compile(&info, &code, &messages) < 0) {
    abort_with(std::string("operators.hlsl: ") + (messages != nullptr ? messages : "no message"));
  }
  const D3D12_COMPUTE_PIPELINE_STATE_DESC description{signature, {code.code, code.size}};
  ComPtr<ID3D12PipelineState> pipeline;
  if (FAILED(device->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline)))) {
    abort_with("the DirectML stand-in cannot create its pipelines");
  }
  vkd3d_shader_free_shader_code(&code);
  vkd3d_shader_free_messages(messages);
  return pipeline;
}

}  // namespace

Shaders::Shaders(ID3D12Device* device)
    : root_signature_(create_root_signature(device)),
      initialize_(create_pipeline(device, root_signature_.Get(), "initialize")),
      add_up_(create_pipeline(device, root_signature_.Get(), "add_up")),
      finish_(create_pipeline(device, root_signature_.Get(), "finish")) {}

void Shaders::bind(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
                   ID3D12Resource* description) const {
  list->SetComputeRootSignature(root_signature_.Get());
  list->SetComputeRootConstantBufferView(0, description->GetGPUVirtualAddress());
  list->SetComputeRootDescriptorTable(1, table);
}

void Shaders::initialize(ID3D12GraphicsCommandList* list) const {
  list->SetPipelineState(initialize_.Get());
  list->Dispatch(1, 1, 1);
}

void Shaders::execute(ID3D12GraphicsCommandList* list, uint32_t elements,
                      ID3D12Resource* temporary) const {
  const uint32_t rows = (elements - 1) / (kThreads * kGroupsPerRow) + 1;
  list->SetPipelineState(add_up_.Get());
  list->Dispatch(kGroupsPerRow, rows, 1);
  const D3D12_RESOURCE_BARRIER barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {temporary}};
  list->ResourceBarrier(1, &barrier);
  list->SetPipelineState(finish_.Get());
  list->Dispatch(kGroupsPerRow, rows, 1);
}

}  // namespace wsl_sim::directml
