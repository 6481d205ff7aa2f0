// One op allocates the result, and others then each write a row into their input. A lowering cannot
// do that.
#include "plugin/parallel_concat.h"

#include <algorithm>

#include "kernels/byte_kernels.h"
#include "ops/shapes.h"
#include "plugin/attr_value.h"
#include "plugin/kernel_table.h"

namespace tfdml {
namespace {

template <typename Kind>
Kind attribute_of(const NodeDef& node, const char* name) {
  return std::get<Kind>(parse_attribute(node.attributes.at(name)));
}

OpKernel start(const NodeDef& node) {
  const std::optional<Shape> shape = attribute_of<ShapeAttribute>(node, "shape").dims;
  if (!shape) {
    fail(ErrorCode::invalid_argument, "the result's shape must be known");
  }
  const auto dtype = static_cast<DType>(attribute_of<TypeAttribute>(node, "dtype").number);
  return [dtype, dims = *shape](KernelContext& call) { call.allocate_output(0, dtype, dims); };
}

OpKernel update(const NodeDef& node) {
  return [row = attribute_of<int64_t>(node, "loc")](KernelContext& call) {
    const Tensor whole = call.input(0);
    const Tensor part = call.input(1);
    const Shape shape = shape_of(whole.get());
    require(!shape.empty() && row >= 0 && row < shape[0] &&
                shape_of(part.get()) == with_dim(shape, 0, 1),
            "shape ", shape_of(part.get()), " is not that of row ", row, " of shape ", shape);
    const size_t bytes = tf().TF_TensorByteSize(part.get());
    if (tf().TF_TensorType(whole.get()) == TF_INT32) {
      std::ranges::copy(host_bytes_of(part.get()),
                        host_bytes_of(whole.get()).subspan(row * bytes).begin());
    } else {
      copy_bytes(address_of(whole.get()) + row * bytes, address_of(part.get()), bytes);
    }
    call.set_output(0, whole.get());
  };
}

}  // namespace

void register_parallel_concat_kernels() {
  // TensorFlow 2.10 does not hand a kernel its node, which holds the shape.
  if (tf().TF_OpKernelConstruction_GetNodeDef == nullptr) {
    return;
  }
  using Names = std::vector<std::string>;
  const DTypes& dtypes = op_registry().find("ParallelConcat")->types.front().allowed;
  for (const DType dtype : dtypes) {
    const Names on_host = dtype == DType::int32 ? Names{"output"} : Names{};
    register_kernel({"_ParallelConcatStart", {{"dtype", static_cast<int>(dtype)}}, on_host}, start);
  }
  for (const DType dtype : dtypes) {
    const Names on_host = dtype == DType::int32 ? Names{"value", "update", "output"} : Names{};
    register_kernel({"_ParallelConcatUpdate", {{"T", static_cast<int>(dtype)}}, on_host}, update);
  }
}

}  // namespace tfdml
