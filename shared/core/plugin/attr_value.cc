#include "plugin/attr_value.h"

#include <bit>
#include <cstring>

#include "cluster/lowering.h"
#include "plugin/proto.h"

namespace tfdml {
namespace {

// Field numbers from attr_value.proto, where a list uses the same ones, tensor.proto and
// tensor_shape.proto.
enum AttributeField : uint8_t {
  kList = 1,
  kString = 2,
  kInteger = 3,
  kFloat = 4,
  kBool = 5,
  kType = 6,
  kShape = 7,
  kTensor = 8,
};
enum TensorField : uint8_t {
  kDType = 1,
  kTensorShape = 2,
  kVersion = 3,
  kContent = 4,
  kFloats = 5,
  kComplexParts = 9,
};
enum ShapeField : uint8_t { kDimensionSize = 1, kDimension = 2, kUnknownRank = 3 };

// protozero's get_bool reads a byte before it looks for the message's end.
bool read_bool(protozero::pbf_reader& reader) {
  return reader.get_int64() != 0;
}

ShapeAttribute parse_shape(protozero::pbf_reader reader) {
  Shape dims;
  while (reader.next()) {
    if (reader.tag() == kUnknownRank && read_bool(reader)) {
      return {};
    }
    if (reader.tag() == kDimension) {
      protozero::pbf_reader dimension = reader.get_message();
      dims.push_back(dimension.next(kDimensionSize) ? dimension.get_int64() : 0);
    }
  }
  return {dims};
}

// A repeated field may come packed or one number at a time.
void read_varints(protozero::pbf_reader& reader, std::vector<int64_t>& numbers) {
  if (reader.wire_type() == protozero::pbf_wire_type::varint) {
    numbers.push_back(reader.get_int64());
    return;
  }
  for (const int64_t number : reader.get_packed_int64()) {
    numbers.push_back(number);
  }
}

Attribute parse_tensor(protozero::pbf_reader reader) {
  const std::optional<DType> dtype =
      reader.next(kDType) ? dtype_from_tensorflow(reader.get_enum()) : std::nullopt;
  if (!dtype) {
    return {};
  }
  TensorAttribute tensor{*dtype};
  std::string_view content;
  std::vector<int64_t> bits;
  while (reader.next()) {
    if (reader.tag() == kTensorShape) {
      tensor.shape = parse_shape(reader.get_message()).dims.value_or(Shape{});
    } else if (reader.tag() == kVersion) {
      reader.skip();
    } else if (reader.tag() == kFloats && reader.wire_type() == protozero::pbf_wire_type::fixed32) {
      bits.push_back(reader.get_fixed32());
    } else if (reader.tag() == kContent || reader.tag() == kFloats ||
               reader.tag() == kComplexParts) {
      content = read_bytes(reader);
    } else {
      read_varints(reader, bits);
    }
  }

  const int64_t count = element_count(tensor.shape);
  const size_t given = bits.size() + content.size() / byte_width(*dtype);
  if (given > 1 && count > kMaxEmbeddedElements) {
    return {};
  }
  tensor.values = elements_of(std::as_bytes(std::span(content)), *dtype);
  for (const int64_t& element : bits) {
    tensor.values.push_back(load_scalar(reinterpret_cast<const std::byte*>(&element), *dtype));
  }
  // The last value repeats to the end, and no value means zeros.
  tensor.values.resize(given > 1 ? count : 1, given > 0 ? tensor.values.back() : 0);
  return tensor;
}

Attribute parse_list(protozero::pbf_reader reader) {
  std::vector<int64_t> numbers;
  while (reader.next()) {
    if (reader.tag() == kShape) {
      return parse_shape(reader.get_message());
    }
    if (reader.tag() == kFloat) {
      const auto floats = reader.get_packed_float();
      return std::vector<float>(floats.begin(), floats.end());
    }
    if (reader.tag() != kInteger && reader.tag() != kType) {
      return {};
    }
    read_varints(reader, numbers);
  }
  return numbers;
}

std::string nested_attribute(AttributeField field, const std::string& value) {
  std::string message;
  protozero::pbf_writer(message).add_message(field, value);
  return message;
}

}  // namespace

Attribute parse_attribute(std::string_view message) {
  protozero::pbf_reader reader = read_message(message);
  if (!reader.next()) {
    return std::vector<int64_t>();
  }
  switch (reader.tag()) {
    case kList:
      return parse_list(reader.get_message());
    case kString:
      return reader.get_string();
    case kInteger:
      return reader.get_int64();
    case kFloat:
      return reader.get_float();
    case kBool:
      return read_bool(reader);
    case kType:
      return TypeAttribute{reader.get_enum()};
    case kShape:
      return parse_shape(reader.get_message());
    case kTensor:
      return parse_tensor(reader.get_message());
    default:
      return {};
  }
}

std::string integer_attribute(int64_t value) {
  std::string message;
  protozero::pbf_writer(message).add_int64(kInteger, value);
  return message;
}

std::string float_attribute(float value) {
  std::string message;
  protozero::pbf_writer(message).add_float(kFloat, value);
  return message;
}

std::string bool_attribute(bool value) {
  std::string message;
  protozero::pbf_writer(message).add_bool(kBool, value);
  return message;
}

std::string type_attribute(int type) {
  std::string message;
  protozero::pbf_writer(message).add_enum(kType, type);
  return message;
}

std::string unknown_shape_attribute() {
  std::string shape;
  protozero::pbf_writer(shape).add_bool(kUnknownRank, true);
  return nested_attribute(kShape, shape);
}

std::string bytes_attribute(std::string_view value) {
  std::string message;
  protozero::pbf_writer(message).add_bytes(kString, value.data(), value.size());
  return message;
}

std::string integer_list_attribute(const std::vector<int64_t>& values) {
  std::string list;
  protozero::pbf_writer(list).add_packed_int64(kInteger, values.begin(), values.end());
  return nested_attribute(kList, list);
}

std::string float_list_attribute(const std::vector<float>& values) {
  std::string list;
  protozero::pbf_writer(list).add_packed_float(kFloat, values.begin(), values.end());
  return nested_attribute(kList, list);
}

std::string type_list_attribute(const std::vector<int>& types) {
  std::string list;
  protozero::pbf_writer(list).add_packed_enum(kType, types.begin(), types.end());
  return nested_attribute(kList, list);
}

}  // namespace tfdml
