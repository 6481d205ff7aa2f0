#include "ops/op.h"

namespace tfdml {

std::vector<Value> Op::inputs(int first, int count) const {
  std::vector<Value> values;
  values.reserve(count);
  for (int index = first; index < first + count; ++index) {
    values.push_back(input(index));
  }
  return values;
}

std::vector<int64_t> Op::integers(int index) {
  const std::vector<Scalar> scalars = evaluate(input(index));
  return {scalars.begin(), scalars.end()};
}

int64_t Op::integer(int index) {
  require(input(index).size() == 1, "input ", index, " must be a scalar, but has shape ",
          input(index).shape());
  return integers(index).front();
}

DType Op::type_attribute(std::string_view name) const {
  const std::optional<DType> dtype = dtype_from_tensorflow(attribute<TypeAttribute>(name).number);
  if (!dtype) {
    fail(ErrorCode::unimplemented, "the GPU does not handle the type in attribute '", name, "'");
  }
  return *dtype;
}

std::vector<float> Op::float_list_attribute(std::string_view name) const {
  // An empty list does not say what it would hold.
  const auto found = attributes_->find(name);
  if (found != attributes_->end() && std::holds_alternative<std::vector<int64_t>>(found->second)) {
    return {};
  }
  return attribute<std::vector<float>>(name);
}

}  // namespace tfdml
