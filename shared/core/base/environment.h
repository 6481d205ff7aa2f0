#pragma once

#include <string>

namespace tfdml {

// Empty if the variable is not set. Each operating system defines it, in its own top-level folder.
std::string environment_variable(const char* name);

}  // namespace tfdml
