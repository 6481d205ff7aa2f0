#pragma once

#include <cstdint>

#include "object.h"

namespace wsl_sim::directml {

// The descriptors of a binding table, in the order of the shader's registers.
enum Slot : uint32_t { kA, kB, kBias, kOutput, kTemporary, kPersistent, kSlotCount };

// The pipelines of operators.hlsl. Like DirectML, they have a root signature of their own.
class Shaders {
 public:
  explicit Shaders(ID3D12Device* device);

  void bind(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
            ID3D12Resource* description) const;
  void initialize(ID3D12GraphicsCommandList* list) const;
  void execute(ID3D12GraphicsCommandList* list, uint32_t elements, ID3D12Resource* temporary) const;

 private:
  ComPtr<ID3D12RootSignature> root_signature_;
  ComPtr<ID3D12PipelineState> initialize_;
  ComPtr<ID3D12PipelineState> add_up_;
  ComPtr<ID3D12PipelineState> finish_;
};

}  // namespace wsl_sim::directml
