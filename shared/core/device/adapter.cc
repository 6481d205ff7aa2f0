#include "device/adapter.h"

#include "base/environment.h"
#include "device/backend.h"
#include "device/common.h"
#include "device/device.h"
#include "device/os.h"
#include "device/survey.h"

namespace tfdml {
namespace {

Backend& load_backend(Api api) {
  check_not_forked();
  return api == Api::d3d12 ? d3d12_backend() : vulkan_backend();
}

SurveySettings settings_from_environment() {
  return {.backend = environment_variable("TFDML_BACKEND"),
          .allow_software = environment_variable("TFDML_ALLOW_SOFTWARE"),
          .visible_devices = environment_variable("DML_VISIBLE_DEVICES")};
}

const SurveyResult& process_survey() {
  // Never destroyed: callers keep pointers to its strings through exit.
  static const auto* const result =
      new SurveyResult(run_survey(settings_from_environment(), os::default_api(), load_backend));
  return *result;
}

}  // namespace

const AdapterSurvey& survey_adapters() {
  return process_survey().survey;
}

const std::vector<Adapter>& visible_adapters() {
  return process_survey().visible;
}

std::unique_ptr<Device> open_device(const Adapter& adapter) {
  return load_backend(adapter.api).open(adapter);
}

}  // namespace tfdml
