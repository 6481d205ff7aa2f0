#pragma once

#include <map>
#include <string>
#include <vector>

#include "plugin/tf_api.h"

namespace tfdml {

struct KernelSignature {
  std::string op;
  std::map<std::string, int> types;
  std::vector<std::string> host_arguments;
};

// For a kernel without state.
void register_kernel(const KernelSignature& signature, void (*compute)(void*, TF_OpKernelContext*));

// For the cluster op, and for ops of the registry, which run as clusters of one.
void register_cluster_kernel(const KernelSignature& signature);

void register_registry_kernels();

// Whether this or another copy of the plugin has registered its kernels.
bool kernels_are_registered();

// Whether anyone has registered a kernel of the op for the device type "GPU".
bool has_gpu_kernel(const std::string& op);

}  // namespace tfdml
