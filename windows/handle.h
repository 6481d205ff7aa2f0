#pragma once

#include <windows.h>

#include <cstdint>
#include <string>
#include <system_error>

namespace tfdml {

inline HANDLE as_handle(intptr_t number) {
  return reinterpret_cast<HANDLE>(number);
}

inline std::string last_error() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

}  // namespace tfdml
