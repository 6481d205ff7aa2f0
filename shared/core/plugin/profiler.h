#pragma once

#include "plugin/tf_api.h"
#include "tensorflow/c/experimental/pluggable_profiler/pluggable_profiler.h"

namespace tfdml {

// Fills in the profiler. That of an inert plugin records nothing.
void describe_profiler(TF_ProfilerRegistrationParams& params, bool active);

}  // namespace tfdml
