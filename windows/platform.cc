#include "base/platform.h"

#include "base/error.h"
#include "handle.h"

// After windows.h.
#include <psapi.h>

namespace tfdml {
namespace {

namespace fs = std::filesystem;

// The longest path.
constexpr DWORD kMaxCharacters = 32768;

fs::path path_of(HMODULE module) {
  std::wstring path(kMaxCharacters, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), kMaxCharacters));
  return path;
}

std::vector<HMODULE> loaded_modules() {
  constexpr size_t kMaxModules = 4096;
  std::vector<HMODULE> modules(kMaxModules);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), kMaxModules * sizeof(HMODULE), &bytes);
  modules.resize(bytes / sizeof(HMODULE));
  return modules;
}

}  // namespace

// These flags leave out the working directory and PATH, where anyone may have put a library.
SharedLibrary::SharedLibrary(const fs::path& path)
    : handle_(LoadLibraryExW(path.lexically_normal().c_str(), nullptr,
                             LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)) {
  if (handle_ == nullptr) {
    const std::string reason = last_error();
    fail(ErrorCode::unavailable, "cannot load ", path.filename().string(), ": ", reason);
  }
}

void* SharedLibrary::find(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

std::vector<SharedLibrary> loaded_tensorflow_libraries() {
  std::vector<SharedLibrary> libraries;
  for (const wchar_t* name : {L"_pywrap_tensorflow_common.dll", L"_pywrap_tensorflow_internal.pyd",
                              L"tensorflow_real.dll", L"tensorflow.dll"}) {
    if (const HMODULE module = GetModuleHandleW(name)) {
      libraries.emplace_back(path_of(module));
    }
  }
  return libraries;
}

void* find_process_symbol(const char* symbol) {
  for (const HMODULE module : loaded_modules()) {
    if (const FARPROC function = GetProcAddress(module, symbol)) {
      return reinterpret_cast<void*>(function);
    }
  }
  return nullptr;
}

fs::path core_directory() {
  constexpr DWORD kFlags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
  HMODULE core = nullptr;
  expect(GetModuleHandleExW(kFlags, reinterpret_cast<LPCWSTR>(&path_of), &core) != FALSE,
         "the core cannot find its own binary");
  return path_of(core).parent_path();
}

}  // namespace tfdml
