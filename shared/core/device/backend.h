#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/adapter.h"
#include "device/device.h"

namespace tfdml {

// One graphics API, as the adapter survey sees it.
class Backend {
 public:
  virtual ~Backend() = default;

  // Fastest first. Opens no device and rejects nothing.
  virtual std::vector<Adapter> list_adapters() = 0;
  // Why the project's shaders cannot run on the adapter. Empty if they can.
  virtual std::string find_shortcoming(const Adapter& adapter) = 0;
  // Direct3D's highest, such as "12_1". Empty for another API.
  virtual std::string feature_level(const Adapter& /*adapter*/) { return ""; }
  virtual std::unique_ptr<Device> open(const Adapter& adapter) = 0;
};

// Each loads its API on first use and is never destroyed, because drivers crash when they are
// called during exit. Throws Error if the API cannot be used.
Backend& d3d12_backend();
Backend& vulkan_backend();

}  // namespace tfdml
