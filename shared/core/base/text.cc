#include "base/text.h"

namespace tfdml {

void append_text(std::string& text, const std::vector<int64_t>& numbers) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const int64_t number : numbers) {
    parts.push_back(std::to_string(number));
  }
  text += "[" + join(parts, ",") + "]";
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) {
      text += separator;
    }
    text += parts[i];
  }
  return text;
}

}  // namespace tfdml
