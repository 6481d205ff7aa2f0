// What each operating system supplies. The definitions are in its own top-level folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tfdml {

// Stays loaded until the process ends: drivers crash when they are unloaded.
class SharedLibrary {
 public:
  // Throws Error (unavailable) with the loader's reason.
  explicit SharedLibrary(const std::filesystem::path& path);

  // Null if the library does not export it.
  void* find(const char* symbol) const;

 private:
  void* handle_;
};

// The TensorFlow libraries that this process has already loaded.
std::vector<SharedLibrary> loaded_tensorflow_libraries();

// A symbol of the running program, such as one of Python's. Null if it has none by that name.
void* find_process_symbol(const char* symbol);

// The folder that holds the core's own binary.
std::filesystem::path core_directory();

}  // namespace tfdml
