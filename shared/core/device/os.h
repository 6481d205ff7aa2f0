// What this stage needs from each operating system. The definitions are in its top-level folder.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>

#include "base/platform.h"
#include "device/adapter.h"
#include "device/directml/library.h"

namespace tfdml::os {

Api default_api();

// Each throws Error (unavailable) if the library cannot be loaded.
SharedLibrary load_dxcore();
SharedLibrary load_d3d12();
SharedLibrary load_vulkan();

std::filesystem::path dxc_file_name();
std::filesystem::path directml_file_name();

// Where the system keeps its DirectX libraries.
std::filesystem::path system_folder();

// Throws Error (unavailable) if DXCore cannot be loaded.
directml::Host directml_host();

int64_t process_id();

// Empty if the user has no home.
std::filesystem::path user_cache_directory();

// Creates the folder if it is missing. False if that fails, or if another user could write to it.
bool make_private_directory(const std::filesystem::path& path);

// Something for a Direct3D 12 fence to signal. It may also wake for a signal meant for an earlier
// event, so the waiter must look at the fence again.
class FenceEvent {
 public:
  FenceEvent();
  ~FenceEvent();
  FenceEvent(const FenceEvent&) = delete;
  FenceEvent& operator=(const FenceEvent&) = delete;

  void* handle() const;
  void wait(std::chrono::milliseconds timeout) const;

 private:
  intptr_t handle_;
};

}  // namespace tfdml::os
