// Other ways to compute an ungrouped convolution whose result has too few channels to fill a tile,
// as in the last layer of a model that makes images. Each gives nothing where it does not pay.
#pragma once

#include <optional>

#include "graph/value.h"

namespace tfdml {

std::optional<Value> thin_convolution(const Value& input, const Value& filter,
                                      const Window& window);
std::optional<Value> thin_input_gradient(const Value& output_gradient, const Value& filter,
                                         const Window& window);
std::optional<Value> thin_filter_gradient(const Value& input, const Value& output_gradient,
                                          const Window& window);

}  // namespace tfdml
