#include "plugin/kernel_context.h"

#include "kernels/byte_kernels.h"
#include "plugin/stream_executor.h"

namespace tfdml {

Shape shape_of(const TF_Tensor* tensor) {
  Shape shape(tf().TF_NumDims(tensor));
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    shape[axis] = tf().TF_Dim(tensor, axis);
  }
  return shape;
}

Address address_of(const TF_Tensor* tensor) {
  return Address::from_pointer(tf().TF_TensorData(tensor));
}

Argument argument_of(const TF_Tensor* tensor) {
  const int type = tf().TF_TensorType(tensor);
  const std::optional<DType> dtype = dtype_from_tensorflow(type);
  if (!dtype) {
    fail(ErrorCode::unimplemented, "the GPU does not handle TensorFlow's type number ", type);
  }
  return {*dtype, shape_of(tensor), tf().TF_TensorData(tensor)};
}

void copy_tensor(TF_OpKernelContext* context, TF_Tensor* source, TF_Tensor* target) {
  const Tensor from(source);
  const Tensor to(target);
  KernelContext::run(context, [&](KernelContext& /*call*/) {
    copy_bytes(address_of(target), address_of(source), tf().TF_TensorByteSize(source));
  });
}

KernelContext::~KernelContext() {
  if (locks_ != nullptr) {
    tf().TF_ReleaseVariableInputLockHolder(locks_);
  }
}

Gpu& KernelContext::gpu() const {
  SP_Stream stream = tf().TF_GetStream(context_, status_.get());
  status_.check();
  return *stream->gpu;
}

Tensor KernelContext::input(int index) const {
  TF_Tensor* tensor = nullptr;
  tf().TF_GetInput(context_, index, &tensor, status_.get());
  status_.check();
  return Tensor(tensor);
}

// Access is never "sparse": after one such access, TensorFlow copies the variable on every read.
void KernelContext::lock_variables(const std::vector<int>& inputs) {
  tf().TF_MaybeLockVariableInputMutexesInOrder(context_, /*do_lock=*/true, /*sparse=*/false,
                                               inputs.data(), inputs.size(), copy_tensor, &locks_,
                                               status_.get());
  status_.check();
}

Tensor KernelContext::variable(int input) const {
  TF_Tensor* found = nullptr;
  tf().TF_GetInputTensorFromVariable(context_, input, /*lock_held=*/true, /*isVariantType=*/false,
                                     /*sparse=*/false, copy_tensor, &found, status_.get());
  Tensor tensor(found);
  status_.check();
  if (!tensor) {
    fail(ErrorCode::failed_precondition, "a variable has been deleted or was never initialised");
  }
  return tensor;
}

Address KernelContext::allocate_temporary(int64_t bytes) {
  TF_AllocatorAttributes on_device{TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE, /*on_host=*/0};
  temporaries_.emplace_back(
      tf().TF_AllocateTemp(context_, TF_UINT8, &bytes, 1, &on_device, status_.get()));
  status_.check();
  return address_of(temporaries_.back().get());
}

void* KernelContext::allocate_output(int index, DType dtype, const Shape& shape) {
  const size_t bytes = element_count(shape) * byte_width(dtype);
  const Tensor output(tf().TF_AllocateOutput(context_, index, static_cast<TF_DataType>(dtype),
                                             shape.data(), static_cast<int>(shape.size()), bytes,
                                             status_.get()));
  status_.check();
  return tf().TF_TensorData(output.get());
}

}  // namespace tfdml
