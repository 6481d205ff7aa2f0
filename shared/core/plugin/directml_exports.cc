#include <string>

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

}  // namespace
}  // namespace tfdml::directml

void tfdml_directml_status(TfdmlDirectmlStatus* status) {
  static const tfdml::directml::Status found = tfdml::directml::read_status();
  *status = {.mode = tfdml::directml::name_of(tfdml::directml::library().mode),
             .library = found.library.c_str(),
             .version = found.version.c_str(),
             .problem = found.problem.c_str()};
}

const char* tfdml_directml_trial(int /*gpu_number*/) {
  const tfdml::directml::Library& library = tfdml::directml::library();
  return library.path.empty() ? library.problem.c_str() : "this build cannot run DirectML";
}
