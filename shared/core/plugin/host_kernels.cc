#include "plugin/host_kernels.h"

#include <algorithm>
#include <array>

#include "plugin/attr_value.h"
#include "plugin/cpu_session.h"
#include "plugin/kernel_table.h"
#include "plugin/op_def.h"

namespace tfdml {
namespace {

constexpr const char* kOpName = "op";

Tensor download(Gpu& gpu, const TF_Tensor* tensor) {
  const TF_DataType type = tf().TF_TensorType(tensor);
  require(std::ranges::count(kPlainTypes, type) > 0, "the variable does not hold numbers");
  const Shape shape = shape_of(tensor);
  Tensor copy(tf().TF_AllocateTensor(type, shape.data(), static_cast<int>(shape.size()),
                                     tf().TF_TensorByteSize(tensor)));
  if (!copy) {
    throw std::bad_alloc();
  }
  gpu.download(host_bytes_of(copy.get()), address_of(tensor));
  return copy;
}

// The graph that applies one op to copies of its variables, and its feeds for one call.
class HostCall {
 public:
  explicit HostCall(const NodeDef& node) : op_{.name = kOpName, .op = node.op} {
    for (const auto& [name, value] : node.attributes) {
      if (!name.starts_with('_')) {
        op_.attributes[name] = value;
      }
    }
  }

  void add_input(Tensor value) { op_.inputs.push_back(feed(std::move(value))); }

  void add_variable(Tensor value, bool is_reference) {
    const std::string type = type_attribute(tf().TF_TensorType(value.get()));
    const TensorName initial = feed(std::move(value));
    const TensorName after_op{kOpName, TensorName::kControl};
    if (is_reference) {
      const TensorName variable =
          add("VariableV2", {}, {{"dtype", type}, {"shape", unknown_shape_attribute()}});
      op_.inputs.push_back(add("Assign", {variable, initial},
                               {{"T", type}, {"validate_shape", bool_attribute(false)}}));
      // Anything but a copy would be the variable's own memory, which the next call overwrites.
      fetches_.push_back(add("DeepCopy", {variable, after_op}, {{"T", type}}));
      return;
    }
    const TensorName handle = add("VarHandleOp", {},
                                  {{"dtype", type},
                                   {"shape", unknown_shape_attribute()},
                                   {"shared_name", bytes_attribute(initial.node)}});
    // StatefulRandomBinomial loses its update if the variable shares its memory with the feed.
    const TensorName copy = add("DeepCopy", {initial}, {{"T", type}});
    const TensorName assigned = add("AssignVariableOp", {handle, copy}, {{"dtype", type}});
    op_.inputs.push_back(handle);
    awaited_.push_back({assigned.node, TensorName::kControl});
    fetches_.push_back(add("ReadVariableOp", {handle, after_op}, {{"dtype", type}}));
  }

  // Returns the variables' new values, and then the op's first `output_count` outputs.
  std::vector<Tensor> run(int output_count) {
    op_.inputs.insert(op_.inputs.end(), awaited_.begin(), awaited_.end());
    graph_.nodes.push_back(op_);
    for (int output = 0; output < output_count; ++output) {
      fetches_.push_back({kOpName, output});
    }
    return run_on_cpu(graph_, feeds_, fetches_);
  }

 private:
  TensorName add(const char* op, std::vector<TensorName> inputs,
                 decltype(NodeDef::attributes) attributes) {
    graph_.nodes.push_back({.name = cat(op, graph_.nodes.size()),
                            .op = op,
                            .inputs = std::move(inputs),
                            .attributes = std::move(attributes)});
    return {graph_.nodes.back().name};
  }

  TensorName feed(Tensor value) {
    const TensorName name =
        add("Placeholder", {}, {{"dtype", type_attribute(tf().TF_TensorType(value.get()))}});
    feeds_.push_back({name.node, std::move(value)});
    return name;
  }

  NodeDef op_;
  std::vector<TensorName> awaited_;
  GraphDef graph_;
  std::vector<Feed> feeds_;
  std::vector<TensorName> fetches_;
};

// None of these ops takes a list, so each argument is one input or output.
void run_on_host(const NodeDef& node, KernelContext& call) {
  const OpDef& op = *find_op_def(node.op);
  std::vector<int> variables;
  for (int index = 0; index < std::ssize(op.inputs); ++index) {
    if (op.inputs[index].is_variable()) {
      variables.push_back(index);
    }
  }
  call.lock_variables(variables);

  HostCall host(node);
  std::vector<Address> addresses;
  for (int index = 0; index < std::ssize(op.inputs); ++index) {
    if (op.inputs[index].is_variable()) {
      const Tensor variable = call.variable(index);
      addresses.push_back(address_of(variable.get()));
      host.add_variable(download(call.gpu(), variable.get()), op.inputs[index].is_reference);
    } else {
      host.add_input(call.input(index));
    }
  }

  const int output_count = op.returns_reference() ? 0 : static_cast<int>(op.outputs.size());
  const std::vector<Tensor> results = host.run(output_count);
  if (!node.op.starts_with("ResourceGather")) {
    for (size_t index = 0; index < addresses.size(); ++index) {
      call.gpu().upload(addresses[index], host_bytes_of(results[index].get()));
    }
  }
  for (int output = 0; output < output_count; ++output) {
    call.set_output(output, results[addresses.size() + output].get());
  }
  if (op.returns_reference()) {
    call.return_reference();
  }
}

OpKernel make_host_kernel(const NodeDef& node) {
  return [node](KernelContext& call) { run_on_host(node, call); };
}

// An op's definition does not tell a variable from other resources, so these go by name.
bool works_on_variables(std::string_view name, const OpDef& op) {
  constexpr std::array kFamilies{
      "Apply", "AssignAdd", "AssignSub",   "CountUpTo", "Gather",
      "Rng",   "Scatter",   "SparseApply", "Stateful",  "StridedSliceAssign"};
  constexpr std::string_view kPrefix = "Resource";
  if (name.starts_with(kPrefix)) {
    name.remove_prefix(kPrefix.size());
  }
  return !op.inputs.empty() && op.inputs[0].is_variable() &&
         std::ranges::any_of(kFamilies, [&](const char* start) { return name.starts_with(start); });
}

std::vector<std::string> all_but_references(const OpDef& op) {
  std::vector<std::string> names;
  for (const auto* arguments : {&op.inputs, &op.outputs}) {
    for (const ArgumentDef& argument : *arguments) {
      if (!argument.is_reference) {
        names.push_back(argument.name);
      }
    }
  }
  return names;
}

void register_missing_types(const std::string& name, const OpDef& op) {
  const std::vector<ExistingKernel> existing = existing_kernels(name);
  const std::string attribute = op.attribute_kinds.contains("T") ? "T" : "dtype";
  const auto is_missing = [&](int type) {
    const auto exists_on = [&](const char* device) {
      return std::ranges::any_of(existing, [&](const ExistingKernel& kernel) {
        return kernel.device == device && kernel.allows(attribute, type);
      });
    };
    return exists_on("CPU") && !exists_on("GPU");
  };

  KernelSignature signature{name, {}, all_but_references(op), /*prefers_cpu=*/true};
  if (!op.attribute_kinds.contains(attribute)) {
    if (!has_gpu_kernel(name)) {
      register_kernel(signature, make_host_kernel);
    }
    return;
  }
  for (const TF_DataType type : kPlainTypes) {
    if (is_missing(type)) {
      signature.types[attribute] = type;
      register_kernel(signature, make_host_kernel);
    }
  }
}

}  // namespace

void register_host_kernels() {
  for (const auto& [name, op] : op_defs()) {
    if (works_on_variables(name, op)) {
      register_missing_types(name, op);
    }
  }
}

}  // namespace tfdml
