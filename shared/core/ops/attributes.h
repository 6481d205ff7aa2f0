#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/value.h"

namespace tfdml {

// TensorFlow's number for an element type, which need not be one that shaders handle.
struct TypeAttribute {
  int number = 0;
};

// Unknown dimensions are -1; an unknown rank has no dimensions at all.
struct ShapeAttribute {
  std::optional<Shape> dims;
};

struct TensorAttribute {
  DType dtype = DType::float32;
  Shape shape;
  std::vector<Scalar> values;  // One for each element, or one for all.
};

// Lists of types are lists of their numbers. Kinds that no op here reads are std::monostate.
using Attribute =
    std::variant<std::monostate, int64_t, float, bool, std::string, TypeAttribute, ShapeAttribute,
                 TensorAttribute, std::vector<int64_t>, std::vector<float>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

}  // namespace tfdml
