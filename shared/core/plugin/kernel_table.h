// TensorFlow's table of kernels: what it holds, and adding to it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "plugin/kernel_context.h"
#include "plugin/node_def.h"

namespace tfdml {

// TensorFlow's type numbers, by the names of type attributes.
using Types = std::map<std::string, int>;

struct KernelSignature {
  std::string op;
  Types types;
  std::vector<std::string> host_arguments;
  // Where TensorFlow is free to place the op and its variables, it should choose the CPU.
  bool prefers_cpu = false;
};

// Runs one node, perhaps on several threads at once.
using OpKernel = std::function<void(KernelContext&)>;
using KernelFactory = OpKernel (*)(const NodeDef&);

// Does nothing if this TensorFlow has no such op.
void register_kernel(const KernelSignature& signature, KernelFactory factory);

struct ExistingKernel {
  std::string device;
  std::map<std::string, std::vector<int64_t>> allowed_types;

  // Also if the kernel puts no constraint on the attribute.
  bool allows(const std::string& attribute, int type) const;
};

std::vector<ExistingKernel> existing_kernels(const std::string& op);

// Whether anyone has registered a kernel of the op for the device type "GPU".
bool has_gpu_kernel(const std::string& op);

}  // namespace tfdml
