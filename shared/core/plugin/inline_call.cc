#include "plugin/inline_call.h"

#include <algorithm>

#include "plugin/attr_value.h"
#include "plugin/cluster_op.h"
#include "plugin/kernel_table.h"
#include "plugin/own_ops.h"
#include "plugin/proto.h"
#include "plugin/rewrite.h"

namespace tfdml {
namespace {

constexpr const char* kGuardOp = "_TfdmlInlineGuard";
constexpr const char* kUploadOp = "_TfdmlUpload";

NodeDef zeros(const std::string& name, const std::string& device, int type, const Shape& shape) {
  // Field numbers from attr_value.proto, tensor.proto and tensor_shape.proto.
  enum Field : uint8_t { kTensor = 8, kDType = 1, kShape = 2, kDimension = 2, kSize = 1 };
  std::string value;
  {
    protozero::pbf_writer attribute(value);
    protozero::pbf_writer tensor(attribute, kTensor);
    tensor.add_enum(kDType, type);
    protozero::pbf_writer dimensions(tensor, kShape);
    for (const int64_t size : shape) {
      protozero::pbf_writer(dimensions, kDimension).add_int64(kSize, size);
    }
  }
  return {name, "Const", device, {}, {{"dtype", type_attribute(type)}, {"value", value}}};
}

int type_of(const NodeDef& node) {
  const auto found = node.attributes.find(node.attributes.contains("T") ? "T" : "dtype");
  return std::get<TypeAttribute>(parse_attribute(found->second)).number;
}

bool is_argument(const NodeDef& node) {
  return node.op == "_Arg" || node.op == "_DeviceArg";
}

bool is_empty_list(const NodeDef& node, const char* attribute) {
  const Attribute list = parse_attribute(node.attributes.at(attribute));
  const auto* items = std::get_if<std::vector<int64_t>>(&list);
  return items != nullptr && items->empty();
}

// Whether all of a node's tensors but variables' handles are in device memory.
bool keeps_to_device_memory(const NodeDef& node) {
  if (node.op == kClusterOp) {
    return is_empty_list(node, "Thost_in") && is_empty_list(node, "Thost_out");
  }
  if (node.op == "Const" || node.op == "Identity" || node.op == "ReadVariableOp" ||
      node.op == "_Retval") {
    const int type = type_of(node);
    return type == kResourceType || (dtype_from_tensorflow(type) && type != TF_INT32);
  }
  return node.op == "NoOp" || is_argument(node);
}

bool is_self_contained(const GraphDef& graph) {
  return std::ranges::all_of(graph.nodes, [&](const NodeDef& node) {
    return node.device == graph.nodes.front().device && keeps_to_device_memory(node);
  });
}

// The graph has run before, and a second kernel would start its seeded numbers over.
bool has_own_generator(const NodeDef& node) {
  const OpSpec* spec = op_registry().find(node.op);
  return spec != nullptr && spec->draws_random_numbers && find_op_def(node.op)->stateful;
}

// All names stay, because TensorFlow asks for some.
GraphDef emptied(const GraphDef& graph) {
  GraphDef result{.other_fields = graph.other_fields};
  for (const NodeDef& node : graph.nodes) {
    if (node.op == "_Retval") {
      const std::string source = node.name + "/tfdml_nothing";
      result.nodes.push_back(zeros(source, node.device, type_of(node), {}));
      result.nodes.push_back(node);
      result.nodes.back().inputs = {{source}};
    } else {
      result.nodes.push_back(is_argument(node) ? node : NodeDef{node.name, "NoOp", node.device});
    }
  }
  return result;
}

OpKernel make_guard(const NodeDef& /*node*/) {
  return [](KernelContext& /*call*/) {
    fail(ErrorCode::unimplemented, "tfdml's graph pass has not seen this graph");
  };
}

OpKernel make_upload(const NodeDef& node) {
  const auto types = std::get<std::vector<int64_t>>(parse_attribute(node.attributes.at("T")));
  return [count = std::ssize(types)](KernelContext& call) {
    for (int index = 0; index < count; ++index) {
      const Tensor input = call.input(index);
      const Argument argument = argument_of(input.get());
      void* output = call.allocate_output(index, argument.dtype, argument.shape);
      call.gpu().upload(Address::from_pointer(output), argument.host_bytes());
    }
  };
}

}  // namespace

bool is_inline_call(const GraphDef& graph) {
  return std::ranges::count(graph.nodes, kGuardOp, &NodeDef::op) > 0;
}

GraphDef rewrite_inline_call(const GraphDef& graph, const ProtectedNames& names) {
  GraphDef accepted = graph;
  NodeDef& guard = *std::ranges::find(accepted.nodes, kGuardOp, &NodeDef::op);
  guard = zeros(guard.name, guard.device, TF_FLOAT, {0});
  GraphDef result = rewrite_graph(accepted, names);
  const bool is_safe =
      is_self_contained(result) && std::ranges::none_of(graph.nodes, has_own_generator);
  return is_safe ? result : emptied(graph);
}

void register_inline_call_ops() {
  define_op(kGuardOp, {.outputs = {"verdict: float"}});
  define_op(kUploadOp,
            {.inputs = {"host: T"}, .outputs = {"device: T"}, .attributes = {"T: list(type)"}});
  register_kernel({kGuardOp}, make_guard);
  register_kernel({kUploadOp, {}, {"host"}}, make_upload);
}

}  // namespace tfdml
