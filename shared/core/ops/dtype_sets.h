// The sets of element types that ops are registered for.
#pragma once

#include "ops/registry.h"

namespace tfdml {

inline DTypes operator-(DTypes a, const DTypes& b) {
  for (const DType dtype : b) {
    std::erase(a, dtype);
  }
  return a;
}

inline DTypes operator+(DTypes a, const DTypes& b) {
  const DTypes others = b - a;
  a.insert(a.end(), others.begin(), others.end());
  return a;
}

inline DTypes only_float32() {
  return {DType::float32};
}

inline DTypes half_floats() {
  return {DType::float16, DType::bfloat16};
}

inline DTypes floats() {
  return only_float32() + half_floats();
}

inline DTypes booleans() {
  return {DType::boolean};
}

inline DTypes index_types() {
  return {DType::int32, DType::int64};
}

inline DTypes signed_integers() {
  return index_types() + DTypes{DType::int8, DType::int16};
}

inline DTypes integer_types() {
  return signed_integers() + DTypes{DType::uint8, DType::uint16, DType::uint32, DType::uint64};
}

inline DTypes signed_numbers() {
  return floats() + signed_integers();
}

inline DTypes numbers() {
  return floats() + integer_types();
}

inline DTypes all_types() {
  return numbers() + booleans();
}

}  // namespace tfdml
