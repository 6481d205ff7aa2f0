#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "cluster/cluster.h"
#include "plugin/tf_api.h"
#include "runtime/gpu.h"

namespace tfdml {

struct TensorDeleter {
  void operator()(TF_Tensor* tensor) const { tf().TF_DeleteTensor(tensor); }
};
using Tensor = std::unique_ptr<TF_Tensor, TensorDeleter>;

// The types of numbers that TensorFlow keeps in device memory.
inline constexpr std::array kPlainTypes{
    TF_FLOAT, TF_DOUBLE, TF_HALF,  TF_BFLOAT16, TF_COMPLEX64, TF_COMPLEX128, TF_BOOL,  TF_INT8,
    TF_INT16, TF_INT32,  TF_INT64, TF_UINT8,    TF_UINT16,    TF_UINT32,     TF_UINT64};

Shape shape_of(const TF_Tensor* tensor);
Address address_of(const TF_Tensor* tensor);
std::span<std::byte> host_bytes_of(const TF_Tensor* tensor);
// Throws for a type that shaders do not handle.
Argument argument_of(const TF_Tensor* tensor);

// One call of a kernel.
class KernelContext final : public CallMemory {
 public:
  explicit KernelContext(TF_OpKernelContext* context) : context_(context) {}
  KernelContext(const KernelContext&) = delete;
  KernelContext& operator=(const KernelContext&) = delete;
  ~KernelContext() override;

  // Runs `action` on a new context, and makes what it throws the kernel's failure.
  template <typename Action>
  static void run(TF_OpKernelContext* context, const Action& action) {
    try {
      KernelContext call(context);
      action(call);
    } catch (...) {
      const Status status;
      set_status_from_exception(status.get());
      tf().TF_OpKernelContext_Failure(context, status.get());
    }
  }

  TF_OpKernelContext* get() const { return context_; }
  Gpu& gpu() const;
  Tensor input(int index) const;
  void set_output(int index, const TF_Tensor* tensor);
  // Makes output 0 the reference variable that is input 0.
  void return_reference();

  // Holds the locks until the call ends. The variables must be the first inputs.
  void lock_variables(std::vector<int> inputs);
  // The memory of a locked variable, which no other tensor shares. While the result lives, the
  // variable counts as shared, and a second call would copy it.
  Tensor variable(int input) const;

  // Makes output 0 the memory of input 0 if the caller insists on that, as collective ops do.
  void allow_output_in_place() { may_work_in_place_ = true; }

  Address allocate_temporary(int64_t bytes) override;
  void* allocate_output(int index, DType dtype, const Shape& shape) override;

 private:
  size_t count_before_repeat(const std::vector<int>& variables) const;
  void* forward_or_allocate_output(const Shape& shape);

  TF_OpKernelContext* context_;
  Status status_;
  bool may_work_in_place_ = false;
  TF_VariableInputLockHolder* locks_ = nullptr;
  std::vector<Tensor> temporaries_;
};

// For TensorFlow's copy on write. It owns both tensors.
void copy_tensor(TF_OpKernelContext* context, TF_Tensor* source, TF_Tensor* target);

}  // namespace tfdml
