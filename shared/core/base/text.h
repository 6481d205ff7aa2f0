#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tfdml {

inline void append_text(std::string& text, std::string_view part) {
  text += part;
}

template <typename Number>
  requires std::integral<Number> || std::floating_point<Number>
void append_text(std::string& text, Number number) {
  text += std::to_string(number);
}

// Writes a shape or an axis list as "[2,3]".
void append_text(std::string& text, const std::vector<int64_t>& numbers);

// Concatenates strings, numbers and shapes.
template <typename... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  (append_text(text, parts), ...);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace tfdml
