#include "pipeline.h"

#include <span>

namespace wsl_sim {
namespace {

std::vector<uint64_t> positions_in(const D3D12_ROOT_DESCRIPTOR_TABLE& table) {
  std::vector<uint64_t> positions;
  uint64_t next = 0;
  for (const auto& range : std::span(table.pDescriptorRanges, table.NumDescriptorRanges)) {
    if (range.RangeType != D3D12_DESCRIPTOR_RANGE_TYPE_UAV || range.NumDescriptors == UINT_MAX) {
      not_simulated("tables of anything but a fixed number of unordered access views");
    }
    if (range.OffsetInDescriptorsFromTableStart != D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND) {
      next = range.OffsetInDescriptorsFromTableStart;
    }
    for (UINT count = 0; count < range.NumDescriptors; ++count) {
      positions.push_back(next++);
    }
  }
  return positions;
}

RootLayout read_layout(const void* serialized, size_t bytes) {
  Vkd3dObject<ID3D12VersionedRootSignatureDeserializer> reader;
  const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* description = nullptr;
  if (FAILED(vkd3d_create_versioned_root_signature_deserializer(serialized, bytes, reader.iid(),
                                                                reader.put())) ||
      FAILED(reader.call(&ID3D12VersionedRootSignatureDeserializer::GetRootSignatureDescAtVersion,
                         D3D_ROOT_SIGNATURE_VERSION_1_0, &description))) {
    violation("a root signature cannot be read");
  }
  RootLayout layout;
  const D3D12_ROOT_SIGNATURE_DESC& signature = description->Desc_1_0;
  for (const auto& parameter : std::span(signature.pParameters, signature.NumParameters)) {
    layout.push_back({.type = parameter.ParameterType});
    if (parameter.ParameterType == D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE) {
      layout.back().table_positions = positions_in(parameter.DescriptorTable);
    }
  }
  return layout;
}

}  // namespace

RootSignature::RootSignature(Vkd3dObject<ID3D12RootSignature> inner, const DeviceState& device,
                             const void* serialized, size_t bytes)
    : inner_(std::move(inner)),
      lifetime_(device.timeline, "a root signature"),
      layout_(std::make_shared<RootLayout>(read_layout(serialized, bytes))) {}

}  // namespace wsl_sim
