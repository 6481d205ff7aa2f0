#include "base/environment.h"

#include <filesystem>

#include "handle.h"

namespace tfdml {

// getenv reads a copy that belongs to one C runtime, and misses what Python sets through another.
std::string environment_variable(const char* name) {
  namespace fs = std::filesystem;
  constexpr DWORD kMaxCharacters = 32768;
  std::wstring value(kMaxCharacters, L'\0');
  value.resize(GetEnvironmentVariableW(fs::path(name).c_str(), value.data(), kMaxCharacters));
  return fs::path(value).string();
}

}  // namespace tfdml
