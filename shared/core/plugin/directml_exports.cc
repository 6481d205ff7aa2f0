#include <string>

#include "base/error.h"
#include "cluster/directml/judge.h"
#include "device/directml/library.h"
#include "plugin/exports.h"

namespace tfdml::directml {
namespace {

const char* name_of(Mode mode) {
  if (mode == Mode::automatic) {
    return "auto";
  }
  return mode == Mode::on ? "on" : "off";
}

struct Status {
  std::string library;
  std::string version;
  std::string problem;
};

Status read_status() {
  if (library().path.empty()) {
    return {.problem = library().problem};
  }
  try {
    return {.library = library().path.string(), .version = library_version()};
  } catch (const std::exception& error) {
    return {.problem = error.what()};
  }
}

std::string find_trial_failure(int gpu_number) {
  if (library().path.empty()) {
    return library().problem;
  }
  try {
    const std::vector<Adapter>& adapters = visible_adapters();
    require(gpu_number >= 0 && gpu_number < std::ssize(adapters), "there is no GPU ", gpu_number);
    const Verdict verdict = Judge::of(adapters[gpu_number]).run_trial();
    return verdict.is_right() ? "" : to_text(verdict);
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace
}  // namespace tfdml::directml

void tfdml_directml_status(TfdmlDirectmlStatus* status) {
  static const tfdml::directml::Status found = tfdml::directml::read_status();
  *status = {.mode = tfdml::directml::name_of(tfdml::directml::library().mode),
             .library = found.library.c_str(),
             .version = found.version.c_str(),
             .problem = found.problem.c_str()};
}

const char* tfdml_directml_trial(int gpu_number) {
  thread_local std::string failure;
  failure = tfdml::directml::find_trial_failure(gpu_number);
  return failure.c_str();
}
