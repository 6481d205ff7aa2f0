// The rules behind survey_adapters(), apart from the process's environment and drivers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/adapter.h"
#include "device/backend.h"

namespace tfdml {

// The values of the environment variables. Unset is the same as empty.
struct SurveySettings {
  std::string backend;
  std::string allow_software;
  std::string visible_devices;
};

struct SurveyResult {
  AdapterSurvey survey;
  std::vector<Adapter> visible;
};

// Never throws: a failure becomes the survey's problem, and then no adapter is visible.
SurveyResult run_survey(const SurveySettings& settings, Api default_api,
                        const std::function<Backend&(Api)>& load_backend);

}  // namespace tfdml
