#include "kernels/hlsl_files.h"

#include <map>

namespace tfdml {

std::string_view hlsl_file(std::string_view name) {
  static const auto* const files = new std::map<std::string_view, std::string_view>{
#include "hlsl_files.inc"
  };
  return files->at(name);
}

}  // namespace tfdml
