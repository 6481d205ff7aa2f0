#pragma once

#include <atomic>

namespace tfdml {

// TensorFlow's own function, once the plugin has found it.
inline std::atomic<bool (*)()> determinism_source = nullptr;

// Whether the user has asked for the same bits on every run, as enable_op_determinism does.
inline bool determinism_required() {
  bool (*const source)() = determinism_source;
  return source != nullptr && source();
}

}  // namespace tfdml
