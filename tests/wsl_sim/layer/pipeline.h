#pragma once

#include <memory>
#include <vector>

#include "com.h"
#include "device_state.h"

namespace wsl_sim {

struct RootParameter {
  D3D12_ROOT_PARAMETER_TYPE type;
  std::vector<uint64_t> table_positions;  // Of all descriptors in a table's ranges.

  bool operator==(const RootParameter&) const = default;
};

using RootLayout = std::vector<RootParameter>;

class RootSignature : public ComObject<RootSignature, ID3D12RootSignature> {
 public:
  static constexpr auto kName = "ID3D12RootSignature";
  static void list_methods(Methods& /*methods*/) {}

  RootSignature(Vkd3dObject<ID3D12RootSignature> inner, const DeviceState& device,
                const void* serialized, size_t bytes);

  ID3D12RootSignature* inner() const { return inner_.get(); }
  const std::shared_ptr<Dependency>& dependency() const { return lifetime_.dependency(); }
  const std::shared_ptr<const RootLayout>& layout() const { return layout_; }

 private:
  Vkd3dObject<ID3D12RootSignature> inner_;
  Lifetime lifetime_;
  std::shared_ptr<const RootLayout> layout_;
};

class PipelineState : public ComObject<PipelineState, ID3D12PipelineState> {
 public:
  static constexpr auto kName = "ID3D12PipelineState";
  static void list_methods(Methods& /*methods*/) {}

  PipelineState(Vkd3dObject<ID3D12PipelineState> inner, const DeviceState& device,
                const RootSignature& root_signature)
      : inner_(std::move(inner)),
        lifetime_(device.timeline, "a pipeline"),
        layout_(root_signature.layout()) {}

  ID3D12PipelineState* inner() const { return inner_.get(); }
  const std::shared_ptr<Dependency>& dependency() const { return lifetime_.dependency(); }
  const std::shared_ptr<const RootLayout>& layout() const { return layout_; }

 private:
  Vkd3dObject<ID3D12PipelineState> inner_;
  Lifetime lifetime_;
  std::shared_ptr<const RootLayout> layout_;
};

}  // namespace wsl_sim
