// Decides which DirectML library this process may use. Nothing here loads one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "device/adapter.h"

namespace tfdml::directml {

enum class Mode : uint8_t { off, automatic, on };

// Microsoft licenses its library for Windows alone, of which WSL is a part.
enum class Host : uint8_t { windows, simulation, other };

struct Library {
  Mode mode = Mode::off;
  std::filesystem::path path;  // Empty if none may be used.
  std::string problem;         // Why `path` is empty.
  bool asked_for = false;      // The user has set something, and should hear of a problem.
};

struct SearchSettings {
  std::string mode;                     // TFDML_DIRECTML
  std::filesystem::path chosen_folder;  // TF_DIRECTML_PATH
  std::vector<std::filesystem::path> standard_folders;
  Api api = Api::d3d12;
  Host host = Host::other;
};

Library find_library(const SearchSettings& settings);

// The same for this process. Looks once and never throws.
const Library& library();

// Names the build by its contents, since the Linux library carries no version number. Throws Error
// (unavailable) if there is no library to read.
const std::string& library_version();

}  // namespace tfdml::directml
