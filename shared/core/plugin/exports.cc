#include "plugin/exports.h"

#include <algorithm>
#include <array>

#include "base/counters.h"
#include "base/error.h"
#include "cluster/probe.h"
#include "device/shader_compiler.h"
#include "ops/registry.h"
#include "plugin/graph_optimizer.h"

namespace tfdml {
namespace {

using OpList = std::vector<std::pair<std::string, std::string>>;

OpList list_ops() {
  OpList ops;
  for (const auto& [name, spec] : op_registry().all()) {
    std::vector<std::string> constraints;
    for (const TypeConstraint& constraint : spec.types) {
      std::vector<std::string> names;
      for (const DType dtype : constraint.allowed) {
        names.emplace_back(name_of(dtype));
      }
      constraints.push_back(cat(constraint.attribute, "=", join(names, ",")));
    }
    ops.emplace_back(name, join(constraints, ";"));
  }
  return ops;
}

std::string compiler_version_or_problem() {
  try {
    return shader_compiler_version();
  } catch (const std::exception& error) {
    return error.what();
  }
}

template <typename List>
bool has_item(const List& list, int index) {
  return index >= 0 && index < std::ssize(list);
}

}  // namespace
}  // namespace tfdml

const char* tfdml_api() {
  return tfdml::survey_adapters().api == tfdml::Api::d3d12 ? "d3d12" : "vulkan";
}

const char* tfdml_api_problem() {
  return tfdml::survey_adapters().problem.c_str();
}

const char* tfdml_shader_compiler_version() {
  static const std::string version = tfdml::compiler_version_or_problem();
  return version.c_str();
}

const char* tfdml_probe(int gpu_number) {
  thread_local std::string problem;
  problem.clear();
  try {
    tfdml::require(tfdml::has_item(tfdml::visible_adapters(), gpu_number), "there is no GPU ",
                   gpu_number);
    tfdml::probe(tfdml::Gpu::get(gpu_number));
  } catch (const std::exception& error) {
    problem = error.what();
  }
  return problem.c_str();
}

bool tfdml_adapter(int index, TfdmlAdapter* adapter) {
  const std::vector<tfdml::Adapter>& all = tfdml::survey_adapters().adapters;
  if (!tfdml::has_item(all, index)) {
    return false;
  }
  const tfdml::Adapter& found = all[index];
  const std::vector<tfdml::Adapter>& visible = tfdml::visible_adapters();
  const auto place = std::ranges::find(visible, found.api_index, &tfdml::Adapter::api_index);
  *adapter = {.name = found.name.c_str(),
              .driver_version = found.driver_version.c_str(),
              .rejection = found.rejection.c_str(),
              .driver_model = found.driver_model.c_str(),
              .feature_level = found.feature_level.c_str(),
              .memory_bytes = found.memory_bytes,
              .dedicated_memory_bytes = found.dedicated_memory_bytes,
              .vendor_id = found.vendor_id,
              .device_id = found.device_id,
              .gpu_number = place == visible.end() ? -1 : static_cast<int>(place - visible.begin()),
              .software = found.software,
              .integrated = found.integrated};
  return true;
}

bool tfdml_counter(int index, const char** name, uint64_t* value) {
  const tfdml::Counters& totals = tfdml::counters();
  const std::array<std::pair<const char*, uint64_t>, 7> all = {{
      {"dispatches", totals.dispatches},
      {"submits", totals.submits},
      {"shader_compiles", totals.shader_compiles},
      {"clusters_run", totals.clusters_run},
      {"plans_built", totals.plans_built},
      {"replays", totals.replays},
      {"directml_dispatches", totals.directml_dispatches},
  }};
  if (!tfdml::has_item(all, index)) {
    return false;
  }
  std::tie(*name, *value) = all.at(index);
  return true;
}

bool tfdml_disabled_pass(int index, const char** name) {
  if (!tfdml::has_item(tfdml::kDisabledPasses, index)) {
    return false;
  }
  *name = tfdml::kDisabledPasses.at(index).name;
  return true;
}

bool tfdml_op(int index, const char** name, const char** types) {
  static const tfdml::OpList ops = tfdml::list_ops();
  if (!tfdml::has_item(ops, index)) {
    return false;
  }
  *name = ops[index].first.c_str();
  *types = ops[index].second.c_str();
  return true;
}
