// Compiled operators and their initializers.
#pragma once

#include <memory>

#include "problem.h"
#include "resource.h"
#include "shaders.h"

namespace wsl_sim::directml {

// A range of a buffer. Without a buffer it stands for no binding.
struct Range {
  ID3D12Resource* resource = nullptr;  // DirectML keeps no reference.
  std::shared_ptr<const Buffer> buffer;
  uint64_t offset = 0;
  uint64_t bytes = 0;

  bool overlaps(const Range& other) const {
    return buffer && buffer == other.buffer && offset < other.offset + other.bytes &&
           other.offset < offset + bytes;
  }
};

struct CompiledOperator final : DeviceChild<IDMLCompiledOperator> {
  CompiledOperator(const Problem& solved, bool is_volatile, ComPtr<ID3D12Resource> numbers)
      : problem(solved), late_binding(is_volatile), description(std::move(numbers)) {}

  DML_BINDING_PROPERTIES GetBindingProperties() override {
    return {kSlotCount, sizeof(float) * problem.numbers.elements, sizeof(Numbers)};
  }

  Problem problem;
  bool late_binding;
  // Holds the Numbers. Lists depend on it, so the layer notices an operator released too early.
  ComPtr<ID3D12Resource> description;
  Range initialized;  // The persistent resource that its initializer was last given.
};

struct Initializer final : DeviceChild<IDMLOperatorInitializer> {
  explicit Initializer(CompiledOperator* compiled) : target(compiled) {}

  DML_BINDING_PROPERTIES GetBindingProperties() override {
    return {kSlotCount, DML_TEMPORARY_BUFFER_ALIGNMENT, 0};
  }

  HRESULT Reset(UINT /*count*/, IDMLCompiledOperator* const* /*operators*/) override {
    not_simulated("resetting an initializer");
  }

  ComPtr<CompiledOperator> target;
};

}  // namespace wsl_sim::directml
