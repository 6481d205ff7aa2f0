// How the simulation speaks up.
#pragma once

#include <sstream>
#include <string>

namespace wsl_sim {

// Prints the message, appends it to the file that ci/wsl-sim watches, and aborts.
[[noreturn]] void abort_with(const std::string& message);

// The caller broke a rule of Direct3D 12.
template <class... Parts>
[[noreturn]] void violation(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  abort_with("violation: " + message.str());
}

template <class... Parts>
void require(bool rule_holds, const Parts&... parts) {
  if (!rule_holds) {
    violation(parts...);
  }
}

// The call may be right on Windows, but the simulation cannot check it.
template <class... Parts>
[[noreturn]] void not_simulated(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  abort_with("not simulated: " + message.str());
}

}  // namespace wsl_sim
