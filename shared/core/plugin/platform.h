#pragma once

#include "plugin/tf_api.h"

namespace tfdml {

// Fills in how TensorFlow counts and opens devices. An inert plugin has none.
void describe_platform(SE_PlatformRegistrationParams& params, bool active);

}  // namespace tfdml
