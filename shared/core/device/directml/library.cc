#include "device/directml/library.h"

#include <optional>

#include "base/environment.h"
#include "base/error.h"
#include "device/compiler/disk_cache.h"
#include "device/os.h"

namespace tfdml::directml {
namespace {

namespace fs = std::filesystem;

// Loading a library runs its code, so the stand-in must be told from Microsoft's by name.
constexpr const char* kStandInFileName = "libdirectml-stand-in.so";

std::optional<Mode> parse_mode(const std::string& text) {
  if (text.empty() || text == "auto") {
    return Mode::automatic;
  }
  if (text == "on") {
    return Mode::on;
  }
  return text == "off" ? std::optional(Mode::off) : std::nullopt;
}

Library look_in(const std::vector<fs::path>& folders, const fs::path& name) {
  std::vector<std::string> searched;
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::is_regular_file(folder / name, ignored)) {
      return {.path = fs::absolute(folder / name, ignored)};
    }
    searched.push_back(folder.string());
  }
  return {.problem = cat(name.string(), " is not in ", join(searched, " or "))};
}

Library look_in_chosen(const fs::path& folder, const fs::path& name) {
  Library found = look_in({folder}, name);
  if (found.path.empty()) {
    found.problem += ", which TF_DIRECTML_PATH names";
  }
  return found;
}

Library locate(const SearchSettings& settings) {
  if (settings.api != Api::d3d12) {
    return {.problem = "it needs Direct3D 12"};
  }
  const bool chosen = !settings.chosen_folder.empty();
  if (settings.host == Host::simulation && chosen) {
    return look_in_chosen(settings.chosen_folder, kStandInFileName);
  }
  if (settings.host != Host::windows) {
    return {.problem = "its licence covers only Windows and a real WSL"};
  }
  return chosen ? look_in_chosen(settings.chosen_folder, os::directml_file_name())
                : look_in(settings.standard_folders, os::directml_file_name());
}

Library find_for_this_process() {
  try {
    const Api api = survey_adapters().api;
    const fs::path bundled = core_directory() / ".." / "tfdml" / "lib";
    return find_library({.mode = environment_variable("TFDML_DIRECTML"),
                         .chosen_folder = environment_variable("TF_DIRECTML_PATH"),
                         .standard_folders = {bundled.lexically_normal(), os::system_folder()},
                         .api = api,
                         .host = api == Api::d3d12 ? os::directml_host() : Host::other});
  } catch (const std::exception& error) {
    return {.problem = error.what()};
  }
}

}  // namespace

Library find_library(const SearchSettings& settings) {
  const std::optional<Mode> mode = parse_mode(settings.mode);
  if (!mode) {
    return {.problem = cat("TFDML_DIRECTML is '", settings.mode, "', not auto, on or off"),
            .asked_for = true};
  }
  if (mode == Mode::off) {
    return {.problem = "TFDML_DIRECTML is off"};
  }
  Library found = locate(settings);
  found.mode = *mode;
  found.asked_for = mode == Mode::on || !settings.chosen_folder.empty();
  return found;
}

const Library& library() {
  static const auto* const found = new Library(find_for_this_process());
  return *found;
}

const std::string& library_version() {
  constexpr size_t kDigits = 16;
  static const auto* const version =
      new std::string(cat("build ", hash_file(library().path).substr(0, kDigits)));
  return *version;
}

}  // namespace tfdml::directml
