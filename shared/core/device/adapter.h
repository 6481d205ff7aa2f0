#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tfdml {

enum class Api : uint8_t { d3d12, vulkan };

struct Adapter {
  Api api = Api::d3d12;
  uint32_t api_index = 0;  // Position in the API's own list.
  std::string name;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  std::string driver_version;
  uint64_t memory_bytes = 0;  // What tensors may use: a discrete card's own memory.
  bool software = false;
  bool integrated = false;
  std::string rejection;  // Why the adapter is not offered to TensorFlow. Empty if it is.

  // For reports. Empty or zero where the API does not say.
  uint64_t dedicated_memory_bytes = 0;
  std::string driver_model;
  std::string feature_level;  // Needs a device, so only an adapter that is offered has one.
};

struct AdapterSurvey {
  Api api = Api::d3d12;
  std::vector<Adapter> adapters;  // All that the API lists, fastest first.
  std::string problem;            // Why the API or a setting could not be used. Empty if none.
};

// Looks once per process and never throws. Follows TFDML_BACKEND, TFDML_ALLOW_SOFTWARE and
// DML_VISIBLE_DEVICES.
const AdapterSurvey& survey_adapters();

// The adapters that TensorFlow gets, in the order of their GPU numbers.
const std::vector<Adapter>& visible_adapters();

}  // namespace tfdml
