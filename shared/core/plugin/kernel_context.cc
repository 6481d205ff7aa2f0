#include "plugin/kernel_context.h"

#include <unordered_set>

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

std::span<std::byte> host_bytes_of(const TF_Tensor* tensor) {
  return {static_cast<std::byte*>(tf().TF_TensorData(tensor)), tf().TF_TensorByteSize(tensor)};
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

void KernelContext::set_output(int index, const TF_Tensor* tensor) {
  tf().TF_SetOutput(context_, index, tensor, status_.get());
  status_.check();
}

void KernelContext::return_reference() {
  tf().TF_OpKernelContext_ForwardRefInputToRefOutput(context_, 0, 0);
}

// All handles that stem from one handle op or one argument share their memory.
size_t KernelContext::count_before_repeat(const std::vector<int>& variables) const {
  std::unordered_set<void*> handles;
  for (const int index : variables) {
    if (tf().TF_IsRefInput(context_, index, status_.get())) {
      return variables.size();
    }
    if (!handles.insert(tf().TF_TensorData(input(index).get())).second) {
      break;
    }
  }
  return handles.size();
}

// Access is never "sparse": after one such access, TensorFlow copies the variable on every read.
void KernelContext::lock_variables(std::vector<int> inputs) {
  // Asked for n different variables, these versions lock the first n inputs. A repeat among those
  // would deadlock, so the variables from there on go without a lock.
  static const bool locks_by_position = tensorflow_is_before(15);
  if (locks_by_position) {
    inputs.resize(count_before_repeat(inputs));
  }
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

void* KernelContext::forward_or_allocate_output(const Shape& shape) {
  // While this lives the input counts as shared, so TensorFlow forwards it only if it must.
  const Tensor held = input(0);
  const int candidate = 0;
  const Tensor output(tf().TF_ForwardInputOrAllocateOutput(
      context_, &candidate, 1, /*output_index=*/0, shape.data(), static_cast<int>(shape.size()),
      /*forwarded_input=*/nullptr, status_.get()));
  status_.check();
  return tf().TF_TensorData(output.get());
}

void* KernelContext::allocate_output(int index, DType dtype, const Shape& shape) {
  if (may_work_in_place_) {
    return forward_or_allocate_output(shape);
  }
  const size_t bytes = element_count(shape) * byte_width(dtype);
  const Tensor output(tf().TF_AllocateOutput(context_, index, static_cast<TF_DataType>(dtype),
                                             shape.data(), static_cast<int>(shape.size()), bytes,
                                             status_.get()));
  status_.check();
  return tf().TF_TensorData(output.get());
}

}  // namespace tfdml
