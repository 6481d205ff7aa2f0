// The signatures of TensorFlow's ops, as the running TensorFlow defines them.
#pragma once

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
};

struct OpDef {
  std::vector<ArgumentDef> inputs;
  std::vector<ArgumentDef> outputs;
  Attributes defaults;
  bool stateful = false;
};

// Only for ops in the registry. Null if this TensorFlow has no such op.
const OpDef* find_op_def(std::string_view name);

// A node's own attributes over the defaults, without those that TensorFlow keeps for itself.
Attributes attributes_of(const NodeDef& node, const OpDef& op);

// One input or output of a node. A list gives one for each member.
struct Port {
  const ArgumentDef* argument;
  int type;
};

std::vector<Port> ports_of(const std::vector<ArgumentDef>& arguments, const Attributes& attributes);
std::vector<int> output_types(const OpDef& op, const Attributes& attributes);

}  // namespace tfdml
