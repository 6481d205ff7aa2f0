#include "base/platform.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"
#include "isolation.h"

namespace tfdml {
namespace {

bool is_tensorflow_library(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 4> kPrefixes{"libtensorflow_framework.",
                                                      "libtensorflow_cc.", "libtensorflow.",
                                                      "_pywrap_tensorflow_internal."};
  const std::string name = path.filename();
  return std::ranges::any_of(kPrefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::vector<std::filesystem::path> loaded_library_paths() {
  using Paths = std::vector<std::filesystem::path>;
  Paths paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* result) {
        static_cast<Paths*>(result)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

}  // namespace

// RTLD_LOCAL keeps the LLVM inside DXC and the drivers apart from TensorFlow's.
SharedLibrary::SharedLibrary(const std::filesystem::path& path)
    : handle_(open_apart_from_tensorflow(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
  if (handle_ == nullptr) {
    fail(ErrorCode::unavailable, "cannot load ", path.filename().string(), ": ", dlerror());
  }
}

void* SharedLibrary::find(const char* symbol) const {
  return dlsym(handle_, symbol);
}

// Most versions of TensorFlow load their libraries privately, out of reach of a global lookup.
std::vector<SharedLibrary> loaded_tensorflow_libraries() {
  std::vector<SharedLibrary> libraries;
  for (const std::filesystem::path& path : loaded_library_paths()) {
    if (is_tensorflow_library(path)) {
      libraries.emplace_back(path);
    }
  }
  return libraries;
}

void* find_process_symbol(const char* symbol) {
  return dlsym(RTLD_DEFAULT, symbol);
}

std::filesystem::path core_directory() {
  // Kept from the first call: the loader's path may be relative, and scripts change directory.
  static const auto* const directory = [] {
    Dl_info binary{};
    expect(dladdr(reinterpret_cast<void*>(&loaded_library_paths), &binary) != 0,
           "the core cannot find its own binary");
    return new std::filesystem::path(std::filesystem::absolute(binary.dli_fname).parent_path());
  }();
  return *directory;
}

}  // namespace tfdml
