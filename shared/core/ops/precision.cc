#include "ops/precision.h"

#include <algorithm>

namespace tfdml {

bool gets_widened_inputs(const OpSpec& spec) {
  const auto takes_booleans = [](const TypeConstraint& constraint) {
    return std::ranges::count(constraint.allowed, DType::boolean) > 0;
  };
  return !spec.keeps_halves && !spec.writes_variable &&
         std::ranges::none_of(spec.types, takes_booleans);
}

Value widened(const Value& x) {
  return is_float(x.dtype()) ? cast(x, DType::float32) : x;
}

Value rounded_to(const Value& x, int type) {
  const std::optional<DType> dtype = dtype_from_tensorflow(type);
  return dtype && is_float(*dtype) && is_float(x.dtype()) ? cast(x, *dtype) : x;
}

}  // namespace tfdml
