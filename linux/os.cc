#include "device/os.h"

#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <list>
#include <string>

#include "base/environment.h"

namespace tfdml::os {
namespace {

namespace fs = std::filesystem;

// By full path: the folder is often missing from the linker's path, and some wheels ship link
// stubs with the same names.
SharedLibrary load_wsl_library(const char* name) {
  return SharedLibrary(system_folder() / name);
}

// A custom kernel may have any name, and a WSL without GPU support has no /dev/dxg.
bool is_wsl() {
  std::string release;
  std::ifstream("/proc/sys/kernel/osrelease") >> release;
  std::ranges::transform(release, release.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return release.find("microsoft") != std::string::npos ||
         release.find("wsl") != std::string::npos || access("/dev/dxg", F_OK) == 0;
}

}  // namespace

Api default_api() {
  return is_wsl() ? Api::d3d12 : Api::vulkan;
}

SharedLibrary load_dxcore() {
  return load_wsl_library("libdxcore.so");
}

SharedLibrary load_d3d12() {
  const SharedLibrary d3d12 = load_wsl_library("libd3d12.so");
  // libd3d12.so unloads its core at exit, while thread destructors still point into it. Loading it
  // here pins it.
  load_wsl_library("libd3d12core.so");
  return d3d12;
}

SharedLibrary load_vulkan() {
  return SharedLibrary("libvulkan.so.1");
}

fs::path dxc_file_name() {
  return "libdxcompiler.so";
}

fs::path directml_file_name() {
  return "libdirectml.so";
}

fs::path program_file_name(const char* name) {
  return name;
}

fs::path system_folder() {
  return "/usr/lib/wsl/lib";
}

directml::Host directml_host() {
  if (load_dxcore().find("tfdml_simulated_wsl") != nullptr) {
    return directml::Host::simulation;
  }
  return access("/dev/dxg", F_OK) == 0 ? directml::Host::windows : directml::Host::other;
}

int64_t process_id() {
  return getpid();
}

bool is_forked_child() {
  // Cheaper than getpid, which is a system call.
  static std::atomic<bool> forked = false;
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
  return forked.load(std::memory_order_relaxed);
}

void before_exit(void (*action)()) {
  std::atexit(action);
  // exit() destroys its thread's objects first. Another thread's would go when that thread ends.
  if (syscall(SYS_gettid) == getpid()) {
    struct ExitAction {
      void (*action)();
      ~ExitAction() { action(); }
    };
    thread_local std::list<ExitAction> actions;
    actions.emplace_back().action = action;
  }
}

void end_with_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A parent that has already gone shows as a pipe without a reader.
  pollfd output{.fd = STDOUT_FILENO};
  if (poll(&output, 1, 0) > 0) {
    _exit(EXIT_FAILURE);
  }
}

fs::path user_cache_directory() {
  // The XDG specification says to ignore a relative path.
  fs::path cache = environment_variable("XDG_CACHE_HOME");
  if (cache.is_absolute()) {
    return cache;
  }
  const fs::path home = environment_variable("HOME");
  return home.is_absolute() ? home / ".cache" : fs::path();
}

bool make_private_directory(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  mkdir(path.c_str(), S_IRWXU);
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace tfdml::os
