#include "device/os.h"

#include <array>

#include "base/environment.h"
#include "handle.h"

namespace tfdml::os {

namespace fs = std::filesystem;

Api default_api() {
  return Api::d3d12;
}

SharedLibrary load_dxcore() {
  return SharedLibrary(system_folder() / "dxcore.dll");
}

SharedLibrary load_d3d12() {
  return SharedLibrary(system_folder() / "d3d12.dll");
}

SharedLibrary load_vulkan() {
  return SharedLibrary(system_folder() / "vulkan-1.dll");
}

fs::path dxc_file_name() {
  return "dxcompiler.dll";
}

fs::path directml_file_name() {
  return "DirectML.dll";
}

fs::path program_file_name(const char* name) {
  return fs::path(name) += ".exe";
}

fs::path system_folder() {
  std::array<wchar_t, MAX_PATH> folder{};
  GetSystemDirectoryW(folder.data(), MAX_PATH);
  return folder.data();
}

directml::Host directml_host() {
  const bool is_wine =
      GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  return is_wine ? directml::Host::other : directml::Host::windows;
}

int64_t process_id() {
  return GetCurrentProcessId();
}

bool is_forked_child() {
  return false;
}

// Windows stops all other threads before a library's exit handlers run, so none needs waiting for.
void before_exit(void (* /*action*/)()) {}

// ChildProcess sees to that, with a job.
void end_with_parent() {}

fs::path user_cache_directory() {
  const fs::path folder = environment_variable("LOCALAPPDATA");
  return folder.is_absolute() ? folder : fs::path();
}

// The folder inherits its parent's access list, which below LOCALAPPDATA admits no other user.
bool make_private_directory(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  return fs::is_directory(path, ignored);
}

}  // namespace tfdml::os
