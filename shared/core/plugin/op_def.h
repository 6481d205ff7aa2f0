// The signatures of TensorFlow's ops, as the running TensorFlow defines them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ops/attributes.h"
#include "plugin/node_def.h"

namespace tfdml {

struct ArgumentDef {
  std::string name;
  int fixed_type = 0;
  std::string type_attribute;
  std::string count_attribute;
  std::string type_list_attribute;
  bool is_reference = false;  // To a variable of TensorFlow 1's kind.

  bool is_variable() const { return is_reference || fixed_type == kResourceType; }
};

struct OpDef {
  std::vector<ArgumentDef> inputs;
  std::vector<ArgumentDef> outputs;
  Attributes defaults;
  std::map<std::string, std::string> attribute_kinds;  // Such as "int" or "list(type)".
  bool stateful = false;

  bool returns_reference() const { return !outputs.empty() && outputs[0].is_reference; }
};

using OpDefs = std::map<std::string, OpDef, std::less<>>;

// The ops that TensorFlow had when the plugin registered its kernels.
const OpDefs& op_defs();

// Null if this TensorFlow has no such op.
const OpDef* find_op_def(std::string_view name);

// A node's own attributes over the defaults, without those that TensorFlow keeps for itself.
Attributes attributes_of(const NodeDef& node, const OpDef& op);

// One input or output of a node. A list gives one for each member.
struct Port {
  const ArgumentDef* argument;
  int type;
};

std::vector<Port> ports_of(const std::vector<ArgumentDef>& arguments, const Attributes& attributes);
// Of the outputs that a lowering computes, which a reference is not.
std::vector<int> output_types(const OpDef& op, const Attributes& attributes);

}  // namespace tfdml
