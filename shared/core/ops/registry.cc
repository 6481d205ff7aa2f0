#include "ops/registry.h"

#include "ops/families.h"

namespace tfdml {
namespace {

void add_random_family(OpRegistry& ops) {
  OpRegistry family;
  register_random_ops(family);
  for (const auto& [name, spec] : family.all()) {
    ops.add(spec).with(&OpSpec::draws_random_numbers);
  }
}

OpRegistry build_registry() {
  OpRegistry ops;
  register_activation_ops(ops);
  register_argmax_pooling_ops(ops);
  register_arithmetic_ops(ops);
  register_block_gru_ops(ops);
  register_block_lstm_ops(ops);
  register_cast_ops(ops);
  register_color_ops(ops);
  register_convolution_ops(ops);
  register_creation_ops(ops);
  register_crop_and_resize_ops(ops);
  register_data_format_ops(ops);
  register_diagonal_ops(ops);
  register_einsum_ops(ops);
  register_fourier_ops(ops);
  register_gather_ops(ops);
  register_global_normalization_ops(ops);
  register_layout_ops(ops);
  register_local_response_ops(ops);
  register_logic_ops(ops);
  register_loss_ops(ops);
  register_matmul_ops(ops);
  register_morphology_ops(ops);
  register_normalization_ops(ops);
  register_optimizer_ops(ops);
  register_padding_ops(ops);
  register_patch_ops(ops);
  register_pooling_ops(ops);
  register_projective_ops(ops);
  register_qr_ops(ops);
  register_quantization_ops(ops);
  add_random_family(ops);
  register_recurrent_ops(ops);
  register_recurrent_params_ops(ops);
  register_reduction_ops(ops);
  register_resampling_ops(ops);
  register_resize_ops(ops);
  register_scatter_ops(ops);
  register_search_ops(ops);
  register_segment_ops(ops);
  register_shape_ops(ops);
  register_slicing_ops(ops);
  register_sorting_ops(ops);
  register_sparse_ops(ops);
  register_special_ops(ops);
  register_trigonometric_ops(ops);
  register_variable_ops(ops);
  register_volume_convolution_ops(ops);
  register_volume_pooling_ops(ops);
  // Last, as these derive from the others.
  register_reference_ops(ops);
  register_complex_ops(ops);
  return ops;
}

}  // namespace

OpSpec& OpSpec::type(std::string attribute, DTypes allowed) {
  types.push_back({std::move(attribute), std::move(allowed)});
  return *this;
}

OpSpec& OpSpec::host(std::vector<std::string> inputs) {
  host_inputs = std::move(inputs);
  return *this;
}

OpSpec& OpSpec::with(bool OpSpec::* flag) {
  this->*flag = true;
  return *this;
}

OpSpec& OpRegistry::add(const std::string& name, Lowering lower) {
  return add({.name = name, .lower = std::move(lower)});
}

OpSpec& OpRegistry::add(const OpSpec& spec) {
  const auto [entry, added] = specs_.emplace(spec.name, spec);
  expect(added, spec.name, " is registered twice");
  return entry->second;
}

OpSpec& OpRegistry::at(std::string_view name) {
  const auto found = specs_.find(name);
  expect(found != specs_.end(), name, " is not registered");
  return found->second;
}

const OpSpec* OpRegistry::find(std::string_view name) const {
  const auto found = specs_.find(name);
  return found == specs_.end() ? nullptr : &found->second;
}

const OpRegistry& op_registry() {
  static const OpRegistry registry = build_registry();
  return registry;
}

}  // namespace tfdml
