#include "plugin/kernel_registration.h"

#include <algorithm>
#include <unordered_map>

#include "base/bounds_check.h"
#include "cluster/guarded_memory.h"
#include "cluster/runner.h"
#include "plugin/op_def.h"

namespace tfdml {
namespace {

constexpr int kInt32 = static_cast<int>(DType::int32);

// TensorFlow's convention is that int32 tensors stay in host memory, as most of them are shapes.
Place place_of(const ArgumentDef& argument, const OpSpec& spec, const Types& types) {
  if (argument.is_variable()) {
    return Place::variable;
  }
  const auto type = types.find(argument.type_attribute);
  const bool evaluated =
      std::ranges::find(spec.host_inputs, argument.name) != spec.host_inputs.end();
  return evaluated || (type != types.end() && type->second == kInt32) ? Place::host : Place::device;
}

// When an eager op has a host output, TensorFlow takes all its int32 inputs for host memory, even
// after copying them to the device. So every input that could be int32 must then stay on the host.
Place place_of_input(const ArgumentDef& argument, const OpDef& op, const OpSpec& spec,
                     const Types& types) {
  const bool has_host_output = std::ranges::any_of(op.outputs, [&](const ArgumentDef& output) {
    return place_of(output, spec, types) == Place::host;
  });
  const bool has_any_type =
      !argument.type_attribute.empty() && !types.contains(argument.type_attribute);
  if (has_host_output && (argument.fixed_type == kInt32 || has_any_type)) {
    return Place::host;
  }
  return place_of(argument, spec, types);
}

Cluster cluster_of_one(const NodeDef& def) {
  const OpSpec& spec = *op_registry().find(def.op);
  const OpDef& op = *find_op_def(def.op);
  ClusterNode node{def.name, &spec, attributes_of(def, op)};
  node.output_types = output_types(op, node.attributes);
  Types types;
  for (const TypeConstraint& constraint : spec.types) {
    types[constraint.attribute] =
        std::get<TypeAttribute>(node.attributes.at(constraint.attribute)).number;
  }

  Cluster cluster;
  for (const Port& port : ports_of(op.inputs, node.attributes)) {
    node.inputs.push_back({Source::kArgument, static_cast<int>(cluster.arguments.size())});
    cluster.arguments.push_back(place_of_input(*port.argument, op, spec, types));
  }
  for (const Port& port : ports_of(op.outputs, node.attributes)) {
    const Source source{0, static_cast<int>(cluster.outputs.size())};
    if (!port.argument->is_reference) {
      cluster.outputs.push_back({source, place_of(*port.argument, spec, types)});
    }
  }
  cluster.nodes.push_back(std::move(node));
  return cluster;
}

std::vector<Argument> gather_arguments(KernelContext& call, const std::vector<Place>& places) {
  std::vector<Argument> arguments(places.size());
  std::vector<int> variables;
  for (int index = 0; index < std::ssize(places); ++index) {
    if (places[index] == Place::variable) {
      variables.push_back(index);
    } else {
      arguments[index] = argument_of(call.input(index).get());
    }
  }
  if (variables.empty()) {
    return arguments;
  }

  call.lock_variables(variables);
  std::unordered_map<void*, int> first_with_address;
  for (const int index : variables) {
    Argument& argument = arguments[index] = argument_of(call.variable(index).get());
    const bool empty = element_count(argument.shape) == 0;
    argument.first_alias =
        empty ? index : first_with_address.try_emplace(argument.data, index).first->second;
  }
  return arguments;
}

// TensorFlow's all-reduce borrows the kernels of these ops, and runs them in place.
bool serves_collectives(const std::string& op) {
  return op == "Add" || op == "Div" || op == "Maximum" || op == "Minimum" || op == "Mul";
}

OpKernel make_kernel(const NodeDef& def) {
  OpKernel kernel = kernel_for(cluster_of_one(def));
  if (serves_collectives(def.op)) {
    return [kernel](KernelContext& call) {
      call.allow_output_in_place();
      kernel(call);
    };
  }
  if (find_op_def(def.op)->returns_reference()) {
    return [kernel](KernelContext& call) {
      kernel(call);
      call.return_reference();
    };
  }
  return kernel;
}

// A second "GPU" kernel would be an error, and TensorFlow's host kernels for int32 are quicker.
bool makes_redundant(const ExistingKernel& kernel, const Types& types) {
  bool for_int32 = false;
  for (const auto& [attribute, allowed] : kernel.allowed_types) {
    const auto type = types.find(attribute);
    if (type == types.end() || std::ranges::find(allowed, type->second) == allowed.end()) {
      return false;
    }
    for_int32 = for_int32 || (attribute == "T" && type->second == kInt32);
  }
  return kernel.device == "GPU" || (kernel.device == "DEFAULT" && for_int32);
}

std::vector<Types> type_combinations(const OpSpec& spec) {
  std::vector<Types> combinations(1);
  for (const TypeConstraint& constraint : spec.types) {
    std::vector<Types> extended;
    for (const Types& types : combinations) {
      for (const DType dtype : constraint.allowed) {
        extended.push_back(types);
        extended.back()[constraint.attribute] = static_cast<int>(dtype);
      }
    }
    combinations = std::move(extended);
  }
  return combinations;
}

std::vector<std::string> host_arguments(const OpDef& op, const OpSpec& spec, const Types& types) {
  std::vector<std::string> names;
  for (const ArgumentDef& input : op.inputs) {
    if (!input.is_reference && place_of_input(input, op, spec, types) != Place::device) {
      names.push_back(input.name);
    }
  }
  for (const ArgumentDef& output : op.outputs) {
    if (place_of(output, spec, types) == Place::host) {
      names.push_back(output.name);
    }
  }
  return names;
}

}  // namespace

OpKernel kernel_for(Cluster cluster) {
  return [runner = std::make_shared<ClusterRunner>(std::move(cluster))](KernelContext& call) {
    std::vector<Argument> arguments = gather_arguments(call, runner->cluster().arguments);
    if (checks_bounds()) {
      run_guarded(*runner, call.gpu(), std::move(arguments), call);
    } else {
      runner->run(call.gpu(), std::move(arguments), call);
    }
  };
}

void register_registry_kernels() {
  for (const auto& [name, spec] : op_registry().all()) {
    const OpDef* op = find_op_def(name);
    if (spec.cluster_only || op == nullptr) {
      continue;
    }
    const std::vector<ExistingKernel> existing = existing_kernels(name);
    for (const Types& types : type_combinations(spec)) {
      const auto covers = [&](const ExistingKernel& kernel) {
        return makes_redundant(kernel, types);
      };
      // TensorFlow's int32 kernels for these two break the rule of place_of_input(), and
      // those for data formats serve only nodes with a label.
      const bool must_replace =
          name == "ZerosLike" || name == "OnesLike" || name.starts_with("DataFormat");
      if (must_replace || std::ranges::none_of(existing, covers)) {
        register_kernel({name, types, host_arguments(*op, spec, types)}, make_kernel);
      }
    }
  }
}

}  // namespace tfdml
