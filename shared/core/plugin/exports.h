// What the core exports beside TensorFlow's entry points. The Python package reads it.
#pragma once

#include <cstdint>

#ifndef _WIN32
#define TFDML_EXPORT extern "C" __attribute__((visibility("default")))
#elif defined(tfdml_EXPORTS)  // CMake defines it for the core itself.
#define TFDML_EXPORT extern "C" __declspec(dllexport)
#else
#define TFDML_EXPORT extern "C" __declspec(dllimport)
#endif

// Strings last as long as the process.
struct TfdmlAdapter {
  const char* name;
  const char* driver_version;
  const char* rejection;      // Empty for an adapter that TensorFlow gets.
  const char* driver_model;   // Empty if unknown.
  const char* feature_level;  // Empty if unknown.
  uint64_t memory_bytes;
  uint64_t dedicated_memory_bytes;
  uint32_t vendor_id;
  uint32_t device_id;
  int gpu_number;  // -1 for an adapter that TensorFlow does not get.
  bool software;
  bool integrated;
};

struct TfdmlDirectmlStatus {
  const char* mode;     // "auto", "on" or "off".
  const char* library;  // Its path. Empty if none may be used.
  const char* version;  // Empty without a library.
  const char* problem;  // Why there is no library.
};

// "d3d12" or "vulkan".
TFDML_EXPORT const char* tfdml_api();
// Why no adapter could be listed. Empty if the API works.
TFDML_EXPORT const char* tfdml_api_problem();
TFDML_EXPORT const char* tfdml_shader_compiler_version();

// Loads no DirectML library.
TFDML_EXPORT void tfdml_directml_status(TfdmlDirectmlStatus* status);
// Checks DirectML against the project's kernels on a visible GPU, in a child process, which takes
// seconds. Returns why it failed, or an empty string. The text lasts until the thread's next call.
TFDML_EXPORT const char* tfdml_directml_trial(int gpu_number);

// Runs a kernel on a visible GPU. Returns what went wrong, or an empty string. The text lasts until
// the thread's next call.
TFDML_EXPORT const char* tfdml_probe(int gpu_number);

// Each of these describes item `index` of a list, and returns false past its end.
TFDML_EXPORT bool tfdml_adapter(int index, TfdmlAdapter* adapter);
TFDML_EXPORT bool tfdml_counter(int index, const char** name, uint64_t* value);
// The graph passes of TensorFlow that the core turns off.
TFDML_EXPORT bool tfdml_disabled_pass(int index, const char** name);
// `types` reads like "SrcT=float32,int32;DstT=bool".
TFDML_EXPORT bool tfdml_op(int index, const char** name, const char** types);
