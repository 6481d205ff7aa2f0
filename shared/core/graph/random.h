#pragma once

#include "graph/value.h"

namespace tfdml {

// The numbers that TensorFlow's CPU draws from Philox: uint32 for `bits`, otherwise float32. The
// key is two uint32 and the counter four, low word first.
inline Value random(const Value& key, const Value& counter, Distribution distribution,
                    const Shape& shape) {
  const DType dtype = distribution == Distribution::bits ? DType::uint32 : DType::float32;
  return make_value(key.graph(), Random{distribution}, dtype, shape, {key, counter});
}

}  // namespace tfdml
