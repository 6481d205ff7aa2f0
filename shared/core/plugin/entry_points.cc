// What TensorFlow calls when it loads the plugin. An error returned from here would abort the
// process, so a plugin that cannot work goes inert: it offers no devices, under a type of its own.
#include <deque>

#include "base/environment.h"
#include "base/log.h"
#include "plugin/cluster_op.h"
#include "plugin/exports.h"
#include "plugin/graph_optimizer.h"
#include "plugin/host_kernels.h"
#include "plugin/kernel_registration.h"
#include "plugin/platform.h"
#include "plugin/profiler.h"
#include "plugin/python_loader.h"
#include "plugin/special_kernels.h"

namespace tfdml {
namespace {

// TensorFlow may load the same file more than once.
struct Load {
  bool active;
  std::string platform_name;
  std::string device_type;
  std::string obstacle;
};

std::deque<Load>& loads() {
  static auto* const all = new std::deque<Load>();
  return *all;
}

// Empty if the plugin can work. Opens no device, since the process may yet fork.
std::string find_obstacle() {
  if (!tf().missing.empty()) {
    const char* version = tf().TF_Version != nullptr ? tf().TF_Version() : "of an unknown version";
    return without_gpu(cat("TensorFlow ", version, " lacks ", tf().missing.front()));
  }
  if (has_gpu_kernel(kClusterOp)) {
    return "the plugin is loaded twice; the first copy stays in use";
  }
  if (const std::string cause = call_python_loader("obstacle"); !cause.empty()) {
    return without_gpu(cause);
  }
  // Python finds most rivals first, but a program may have no Python, or load a plugin by hand.
  return has_gpu_kernel("MatMul")
             ? without_gpu("a CUDA build or another plugin already supplies TensorFlow's GPU")
             : "";
}

Load inert_load(std::string obstacle) {
  // The address tells copies of the file apart. TensorFlow allows no digit in a name.
  std::string name =
      cat("TFDML_INERT_", reinterpret_cast<uintptr_t>(&loads()), "_", loads().size());
  for (char& letter : name) {
    if (letter >= '0' && letter <= '9') {
      letter = static_cast<char>(letter - '0' + 'A');
    }
  }
  return {false, name, name, std::move(obstacle)};
}

Load decide_load() {
  // The user wants plain TensorFlow, which needs no explanation.
  if (environment_variable("DML_VISIBLE_DEVICES") == "-1") {
    return inert_load("");
  }
  std::string obstacle;
  try {
    obstacle = find_obstacle();
  } catch (const std::exception& error) {
    obstacle = without_gpu(error.what());
  }
  if (obstacle.empty()) {
    return {true, "TFDML", "GPU", ""};
  }
  if (loads().empty() || loads().back().obstacle != obstacle) {
    log_line(obstacle);
  }
  return inert_load(obstacle);
}

}  // namespace
}  // namespace tfdml

TFDML_EXPORT void SE_InitPlugin(SE_PlatformRegistrationParams* params, TF_Status* /*status*/) {
  tfdml::Load decided = tfdml::decide_load();
  const tfdml::Load& load = tfdml::loads().emplace_back(std::move(decided));
  params->platform->name = load.platform_name.c_str();
  params->platform->type = load.device_type.c_str();
  tfdml::describe_platform(*params, load.active);
}

TFDML_EXPORT void TF_InitKernel() {
  if (!tfdml::loads().back().active) {
    return;
  }
  try {
    tfdml::register_cluster_op();
    tfdml::register_registry_kernels();
    tfdml::register_special_kernels();
    tfdml::register_host_kernels();
  } catch (const std::exception& error) {
    tfdml::log_line(tfdml::cat("cannot register all kernels: ", error.what()));
  }
  tfdml::call_python_loader("activate");
}

TFDML_EXPORT void TF_InitGraph(TP_OptimizerRegistrationParams* params, TF_Status* /*status*/) {
  const tfdml::Load& load = tfdml::loads().back();
  params->device_type = load.device_type.c_str();
  tfdml::describe_graph_optimizer(*params, load.active);
}

TFDML_EXPORT void TF_InitProfiler(TF_ProfilerRegistrationParams* params, TF_Status* /*status*/) {
  const tfdml::Load& load = tfdml::loads().back();
  params->profiler->device_type = load.device_type.c_str();
  tfdml::describe_profiler(*params, load.active);
}
