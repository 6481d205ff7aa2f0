#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <ostream>
#include <string>
#include <string_view>

#include "base/error.h"

namespace tfdml {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "tfdml-test-XXXXXX";
    expect(mkdtemp(name.data()) != nullptr, "cannot create ", name);
    path_ = name;
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

inline void check_contains(std::string_view text, std::string_view part) {
  CAPTURE(text);
  CAPTURE(part);
  CHECK(text.find(part) != std::string_view::npos);
}

template <typename Action>
void check_fails(ErrorCode code, std::string_view message_part, const Action& action) {
  try {
    action();
    FAIL_CHECK("no error that says: " << message_part);
  } catch (const Error& error) {
    CHECK(error.code() == code);
    check_contains(error.what(), message_part);
  }
}

}  // namespace tfdml
