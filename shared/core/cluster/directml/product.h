// A matrix product or convolution that either DirectML or the project's kernels can compute.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "device/directml/operator_spec.h"
#include "graph/value.h"

namespace tfdml::directml {

struct Product {
  std::variant<MatMul, Convolution> kind;  // Not split.
  DType dtype = DType::float32;
  bool bias = false;  // Along the last axis of the result.
  bool relu = false;
};

// One line that tells it from all others, such as "matmul float32 0 0 1 5 7 3 0 0": the kind, the
// dtype, bias, relu, and then the primitive's fields in their order.
std::string to_text(const Product& product);
// Throws Error (invalid_argument) for any other text.
Product parse_product(const std::string& text);

// Its two operands, and then any bias.
std::vector<Shape> operand_shapes(const Product& product);
Shape result_shape(const Product& product);
double multiply_adds(const Product& product);

// May break DirectML's rules: see find_flaw.
OperatorSpec operator_spec(const Product& product);

// The two ways to compute it. `compiled` is from its operator_spec.
Value with_own_kernels(const Product& product, const std::vector<Value>& operands);
Value with_directml(const Product& product, std::vector<Value> operands,
                    std::shared_ptr<const Operator> compiled);

}  // namespace tfdml::directml
