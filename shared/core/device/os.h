// What this stage needs from each operating system. The definitions are in its top-level folder.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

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
std::filesystem::path program_file_name(const char* name);

// Where the system keeps its DirectX libraries.
std::filesystem::path system_folder();

// Throws Error (unavailable) if DXCore cannot be loaded.
directml::Host directml_host();

int64_t process_id();

// Whether this process is a fork of one that had already called this function.
bool is_forked_child();

// Has `action` run when the process exits, before the exit handlers of the libraries loaded so far.
// If the main thread both asks and exits, it runs before all handlers. It may run more than once.
void before_exit(void (*action)());

// Has this process end with the one that reads its standard output.
void end_with_parent();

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

// Another program, whose standard output is read by lines. Its standard error is dropped.
class ChildProcess {
 public:
  enum class Ending : uint8_t { silent, crashed, other };

  // `variables` are set on top of this process's environment. Throws Error (unavailable).
  ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
               const std::map<std::string, std::string>& variables);
  // Ends the program if it still runs.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Nothing if the output has ended, or if no line came in time.
  std::optional<std::string> read_line(std::chrono::milliseconds timeout);
  // Why read_line gave nothing. Ends the program.
  Ending finish();

 private:
  intptr_t process_ = 0;
  intptr_t output_ = 0;
  std::string unread_;
  bool output_ended_ = false;
};

}  // namespace tfdml::os
