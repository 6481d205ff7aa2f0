// What TensorFlow calls when it loads the plugin. An error returned from here would abort the
// process, so a plugin that cannot work goes inert: it offers no devices, under a type of its own.
#include <deque>

#include "base/log.h"
#include "base/platform.h"
#include "plugin/cluster_op.h"
#include "plugin/exports.h"
#include "plugin/graph_optimizer.h"
#include "plugin/kernel_registration.h"
#include "plugin/platform.h"
#include "plugin/special_kernels.h"

namespace tfdml {
namespace {

// TensorFlow may load the same file more than once.
struct Load {
  bool active;
  std::string platform_name;
  std::string device_type;
};

std::deque<Load>& loads() {
  static auto* const all = new std::deque<Load>();
  return *all;
}

// Empty if the plugin can work.
std::string obstacle() {
  if (!tf().missing.empty()) {
    const char* version = tf().TF_Version != nullptr ? tf().TF_Version() : "of an unknown version";
    return cat("TensorFlow ", version, " lacks ", tf().missing.front(),
               ", so it uses the CPU; install tensorflow-cpu 2.22");
  }
  return kernels_are_registered() ? "the plugin is loaded twice; the first copy stays in use" : "";
}

Load decide_load() {
  std::string reason;
  try {
    reason = obstacle();
  } catch (const std::exception& error) {
    reason = error.what();
  }
  if (reason.empty()) {
    return {true, "TFDML", "GPU"};
  }
  log_line(reason);
  // The address tells copies of the file apart.
  const std::string name =
      cat("TFDML_INERT_", reinterpret_cast<uintptr_t>(&loads()), "_", loads().size());
  return {false, name, name};
}

// Does nothing in a program without Python.
void run_python(const char* code) {
  using Lock = int (*)();
  using Run = int (*)(const char*, void*);
  using Unlock = void (*)(int);
  const auto is_running = reinterpret_cast<Lock>(find_process_symbol("Py_IsInitialized"));
  const auto lock = reinterpret_cast<Lock>(find_process_symbol("PyGILState_Ensure"));
  const auto run = reinterpret_cast<Run>(find_process_symbol("PyRun_SimpleStringFlags"));
  const auto unlock = reinterpret_cast<Unlock>(find_process_symbol("PyGILState_Release"));
  if (is_running != nullptr && is_running() != 0) {
    const int state = lock();
    run(code, nullptr);
    unlock(state);
  }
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
  } catch (const std::exception& error) {
    tfdml::log_line(tfdml::cat("cannot register all kernels: ", error.what()));
  }
  // The code runs in the user's main module, so it must bind no name.
  tfdml::run_python("__import__('tfdml.loader').loader.activate()");
}

TFDML_EXPORT void TF_InitGraph(TP_OptimizerRegistrationParams* params, TF_Status* /*status*/) {
  const tfdml::Load& load = tfdml::loads().back();
  params->device_type = load.device_type.c_str();
  tfdml::describe_graph_optimizer(*params, load.active);
}
