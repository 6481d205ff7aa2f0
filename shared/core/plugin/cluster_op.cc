#include "plugin/cluster_op.h"

#include <unordered_map>

#include "plugin/attr_value.h"
#include "plugin/inline_call.h"
#include "plugin/kernel_registration.h"
#include "plugin/op_def.h"
#include "plugin/own_ops.h"
#include "plugin/proto.h"

namespace tfdml {
namespace {

// The "body" attribute is a message of these. It never outlives the process.
enum BodyField : uint8_t { kArgument = 1, kNode = 2, kOutput = 3 };
enum BoundaryField : uint8_t { kName = 1, kPlace = 2 };

void write_boundary(protozero::pbf_writer& body, BodyField field,
                    const std::vector<BoundaryTensor>& tensors) {
  for (const BoundaryTensor& tensor : tensors) {
    protozero::pbf_writer entry(body, field);
    entry.add_string(kName, tensor.name.text());
    entry.add_enum(kPlace, static_cast<int>(tensor.place));
  }
}

std::pair<TensorName, Place> read_boundary(protozero::pbf_reader entry) {
  const std::string name = entry.next(kName) ? entry.get_string() : "";
  return {TensorName::parse(name), static_cast<Place>(entry.next(kPlace) ? entry.get_enum() : 0)};
}

std::vector<int> types_at(const std::vector<BoundaryTensor>& tensors, Place place) {
  std::vector<int> types;
  for (const BoundaryTensor& tensor : tensors) {
    if (tensor.place == place) {
      types.push_back(tensor.type);
    }
  }
  return types;
}

class BodyReader {
 public:
  Cluster read(std::string_view body) {
    protozero::pbf_reader reader = read_message(body);
    while (reader.next()) {
      if (reader.tag() == kNode) {
        add_node(NodeDef::parse(read_bytes(reader)));
        continue;
      }
      const bool is_argument = reader.tag() == kArgument;
      const auto [name, place] = read_boundary(reader.get_message());
      if (is_argument) {
        arguments_[name] = static_cast<int>(cluster_.arguments.size());
        cluster_.arguments.push_back(place);
      } else {
        cluster_.outputs.push_back({source_of(name), place});
      }
    }
    return std::move(cluster_);
  }

 private:
  Source source_of(const TensorName& name) const {
    const auto node = nodes_.find(name.node);
    if (node == nodes_.end()) {
      return {Source::kArgument, arguments_.at(name)};
    }
    return {node->second, name.output};
  }

  void add_node(const NodeDef& def) {
    const OpDef* op = find_op_def(def.op);
    if (op == nullptr || op_registry().find(def.op) == nullptr) {
      fail(ErrorCode::invalid_argument, "a cluster cannot hold op ", def.op);
    }
    ClusterNode node{def.name, op_registry().find(def.op), attributes_of(def, *op)};
    node.output_types = output_types(*op, node.attributes);
    for (const TensorName& input : def.inputs) {
      if (!input.is_control()) {
        node.inputs.push_back(source_of(input));
      }
    }
    nodes_[def.name] = static_cast<int>(cluster_.nodes.size());
    cluster_.nodes.push_back(std::move(node));
  }

  Cluster cluster_;
  std::map<TensorName, int> arguments_;
  std::unordered_map<std::string, int> nodes_;
};

OpKernel make_kernel(const NodeDef& node) {
  const auto body = std::get<std::string>(parse_attribute(node.attributes.at("body")));
  return kernel_for(BodyReader().read(body));
}

}  // namespace

NodeDef make_cluster_node(const std::vector<const NodeDef*>& members,
                          const std::vector<BoundaryTensor>& arguments,
                          const std::vector<BoundaryTensor>& outputs) {
  std::string body;
  protozero::pbf_writer writer(body);
  write_boundary(writer, kArgument, arguments);
  for (const NodeDef* member : members) {
    const NodeDef essentials{.name = member->name,
                             .op = member->op,
                             .inputs = member->inputs,
                             .attributes = member->attributes};
    writer.add_message(kNode, essentials.serialize());
  }
  write_boundary(writer, kOutput, outputs);

  NodeDef node{.op = kClusterOp};
  for (const BoundaryTensor& argument : arguments) {
    node.inputs.push_back(argument.name);
  }
  node.attributes = {
      {"body", bytes_attribute(body)},
      {"N", integer_attribute(std::ssize(types_at(arguments, Place::variable)))},
      {"Thost_in", type_list_attribute(types_at(arguments, Place::host))},
      {"Tdevice_in", type_list_attribute(types_at(arguments, Place::device))},
      {"Thost_out", type_list_attribute(types_at(outputs, Place::host))},
      {"Tdevice_out", type_list_attribute(types_at(outputs, Place::device))},
  };
  return node;
}

void register_cluster_op() {
  // Variables come first, because TensorFlow 2.10 locks inputs by position.
  define_op(kClusterOp,
            {.inputs = {"variables: N * resource", "host_in: Thost_in", "device_in: Tdevice_in"},
             .outputs = {"host_out: Thost_out", "device_out: Tdevice_out"},
             .attributes = {"body: string", "N: int >= 0", "Thost_in: list(type) >= 0",
                            "Tdevice_in: list(type) >= 0", "Thost_out: list(type) >= 0",
                            "Tdevice_out: list(type) >= 0"}});
  register_inline_call_ops();
  register_kernel({kClusterOp, {}, {"variables", "host_in", "host_out"}}, make_kernel);
}

}  // namespace tfdml
