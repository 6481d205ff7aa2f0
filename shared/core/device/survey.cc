#include "device/survey.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <sstream>

#include "base/error.h"

namespace tfdml {
namespace {

Api parse_backend(const std::string& value, Api default_api) {
  if (value.empty()) {
    return default_api;
  }
  require(value == "d3d12" || value == "vulkan", "TFDML_BACKEND must be d3d12 or vulkan, not \"",
          value, "\"");
  return value == "d3d12" ? Api::d3d12 : Api::vulkan;
}

bool parse_allow_software(const std::string& value) {
  require(value.empty() || value == "0" || value == "1",
          "TFDML_ALLOW_SOFTWARE must be 0 or 1, not \"", value, "\"");
  return value == "1";
}

std::optional<int64_t> parse_integer(std::string text) {
  text.erase(0, text.find_first_not_of(' '));
  text.erase(text.find_last_not_of(' ') + 1);
  int64_t number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  if (error != std::errc() || end != last) {
    return std::nullopt;
  }
  return number;
}

// As in Microsoft's plugin, the order is kept and a negative entry ends the list.
std::vector<size_t> parse_visible_devices(const std::string& value, size_t adapter_count) {
  std::vector<size_t> indices;
  if (value.empty()) {
    indices.resize(adapter_count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }
  std::istringstream entries(value);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::optional<int64_t> number = parse_integer(entry);
    if (!number) {
      fail(ErrorCode::invalid_argument,
           "DML_VISIBLE_DEVICES must list adapter numbers, such as 0,1, or be -1, not \"", value,
           "\"");
    }
    if (*number < 0) {
      break;
    }
    const auto index = static_cast<size_t>(*number);
    require(index < adapter_count, "DML_VISIBLE_DEVICES names adapter ", index,
            ", but adapters are numbered from 0 and this machine has ", adapter_count);
    require(std::ranges::count(indices, index) == 0, "DML_VISIBLE_DEVICES names adapter ", index,
            " twice");
    indices.push_back(index);
  }
  return indices;
}

std::string find_rejection(Backend& backend, const Adapter& adapter, bool allow_software) {
  if (adapter.software && !allow_software) {
    return "it is a software adapter, slower than TensorFlow's CPU; TFDML_ALLOW_SOFTWARE=1 "
           "offers it";
  }
  // One broken driver must not hide the other adapters.
  try {
    return backend.find_shortcoming(adapter);
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

SurveyResult run_survey(const SurveySettings& settings, Api default_api,
                        const std::function<Backend&(Api)>& load_backend) {
  SurveyResult result;
  AdapterSurvey& survey = result.survey;
  survey.api = default_api;
  try {
    survey.api = parse_backend(settings.backend, default_api);
    const bool allow_software = parse_allow_software(settings.allow_software);
    Backend& backend = load_backend(survey.api);

    survey.adapters = backend.list_adapters();
    std::ranges::stable_partition(survey.adapters, std::logical_not(), &Adapter::software);
    for (Adapter& adapter : survey.adapters) {
      adapter.rejection = "DML_VISIBLE_DEVICES hides it";
    }
    // Only the chosen adapters are examined, so hiding one keeps its driver out of the process.
    for (const size_t index :
         parse_visible_devices(settings.visible_devices, survey.adapters.size())) {
      Adapter& adapter = survey.adapters[index];
      adapter.rejection = find_rejection(backend, adapter, allow_software);
      if (adapter.rejection.empty()) {
        adapter.feature_level = backend.feature_level(adapter);
        result.visible.push_back(adapter);
      }
    }
  } catch (const std::exception& error) {
    survey.problem = error.what();
  }
  return result;
}

}  // namespace tfdml
