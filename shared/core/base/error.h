#pragma once

#include <stdexcept>
#include <string>

#include "base/text.h"

namespace tfdml {

// The numbers are TensorFlow's status codes, which decide the exception type that a script sees.
enum class ErrorCode : uint8_t {
  unknown = 2,
  invalid_argument = 3,
  not_found = 5,
  resource_exhausted = 8,
  failed_precondition = 9,
  out_of_range = 11,
  unimplemented = 12,
  internal = 13,
  unavailable = 14,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <typename... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, cat(parts...));
}

// Checks an argument that came from the user.
template <typename... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) {
    fail(ErrorCode::invalid_argument, parts...);
  }
}

// Checks something that only a fault in this project can break.
template <typename... Parts>
void expect(bool condition, const Parts&... parts) {
  if (!condition) {
    fail(ErrorCode::internal, "tfdml bug: ", parts...);
  }
}

}  // namespace tfdml
