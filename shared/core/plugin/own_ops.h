// Ops that the plugin adds to TensorFlow.
#pragma once

#include <vector>

namespace tfdml {

// Each entry is written as for TensorFlow's REGISTER_OP.
struct OpDeclaration {
  std::vector<const char*> inputs;
  std::vector<const char*> outputs;
  std::vector<const char*> attributes;
};

// The op is stateful, and its outputs' shapes are unknown.
void define_op(const char* name, const OpDeclaration& declaration);

}  // namespace tfdml
