// TensorFlow's AttrValue message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/attributes.h"

namespace tfdml {

// A tensor of more than `kMaxEmbeddedElements` different values is better left in device memory,
// and is read as std::monostate. A list of shapes is read as its first shape.
constexpr int64_t kMaxEmbeddedElements = 1024;
Attribute parse_attribute(std::string_view message);

std::string integer_attribute(int64_t value);
std::string float_attribute(float value);
std::string bool_attribute(bool value);
std::string type_attribute(int type);
std::string unknown_shape_attribute();
std::string bytes_attribute(std::string_view value);
std::string integer_list_attribute(const std::vector<int64_t>& values);
std::string float_list_attribute(const std::vector<float>& values);
std::string type_list_attribute(const std::vector<int>& types);

}  // namespace tfdml
