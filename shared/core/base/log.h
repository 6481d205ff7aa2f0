#pragma once

#include <string_view>

namespace tfdml {

// Prints one "tfdml: " line on standard error.
void log_line(std::string_view message);

// Whether TFDML_LOG lists `topic`.
bool logging(std::string_view topic);

}  // namespace tfdml
