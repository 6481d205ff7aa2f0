#pragma once

#include <string>
#include <string_view>

#include "plugin/tf_api.h"

namespace tfdml {

// Fills in how TensorFlow counts and opens devices. An inert plugin has none.
void describe_platform(SE_PlatformRegistrationParams& params, bool active);

// The line that tells the user why the plugin offers no GPU.
std::string without_gpu(std::string_view cause);

}  // namespace tfdml
