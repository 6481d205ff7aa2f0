#pragma once

#include <string_view>

namespace tfdml {

// The text of a file in the hlsl folder.
std::string_view hlsl_file(std::string_view name);

}  // namespace tfdml
