#pragma once

#include "plugin/tf_api.h"
#include "runtime/gpu.h"

// All of a GPU's streams are its one in-order queue.
struct SP_Stream_st {
  tfdml::Gpu* gpu;
};

namespace tfdml {

// Fills in memory, streams and copies. It writes no field that TensorFlow 2.10 lacks.
void describe_stream_executor(SP_StreamExecutor& executor);

}  // namespace tfdml
