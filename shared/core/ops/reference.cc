// TensorFlow 1's reference variables. Their ops do what the ops on resource variables do.
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

// Empty for an op that has no such twin.
std::string reference_name(const std::string& name) {
  constexpr std::string_view kPrefix = "Resource";
  constexpr std::string_view kSuffix = "VariableOp";
  const bool came_later = name.ends_with("KerasMomentum") || name.ends_with("WithAmsgrad");
  if (name.starts_with(kPrefix) && !came_later) {
    return name.substr(kPrefix.size());
  }
  return name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size()) : "";
}

// TensorFlow keeps reference variables of most integer types on the CPU, and defines two ops
// without uint32.
DTypes types_left_out(const std::string& name) {
  const DTypes on_gpu = name == "ScatterMax" || name == "ScatterMin"
                            ? DTypes{DType::int64}
                            : DTypes{DType::int64, DType::uint32};
  return integer_types() - on_gpu;
}

}  // namespace

void register_reference_ops(OpRegistry& ops) {
  std::vector<OpSpec> twins;
  for (const auto& [name, spec] : ops.all()) {
    if (spec.writes_variable && !reference_name(name).empty()) {
      twins.push_back(spec);
    }
  }
  for (OpSpec& twin : twins) {
    twin.name = reference_name(twin.name);
    twin.takes_references = true;
    for (TypeConstraint& constraint : twin.types) {
      if (constraint.attribute == "dtype" || constraint.attribute == "T") {
        constraint = {"T", constraint.allowed - types_left_out(twin.name)};
      }
    }
    ops.add(twin);
  }
}

}  // namespace tfdml
