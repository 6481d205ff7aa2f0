#include "plugin/special_kernels.h"

#include <span>

#include "cluster/runner.h"
#include "kernels/byte_kernels.h"
#include "plugin/kernel_context.h"
#include "plugin/kernel_registration.h"

namespace tfdml {
namespace {

template <typename Real>
std::vector<Real> download(Gpu& gpu, const TF_Tensor* tensor) {
  std::vector<Real> values(tf().TF_TensorByteSize(tensor) / sizeof(Real));
  gpu.download(std::as_writable_bytes(std::span(values)), address_of(tensor));
  return values;
}

// target = a + sign * b, on the host. Complex numbers add as pairs of reals.
template <typename Real>
void add_reals(Gpu& gpu, const TF_Tensor* target, const TF_Tensor* a, const TF_Tensor* b,
               int sign) {
  std::vector<Real> sums = download<Real>(gpu, a);
  const std::vector<Real> terms = download<Real>(gpu, b);
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] += static_cast<Real>(sign) * terms[i];
  }
  gpu.upload(address_of(target), std::as_bytes(std::span(sums)));
}

void add_on_host(Gpu& gpu, const TF_Tensor* target, const TF_Tensor* a, const TF_Tensor* b,
                 int sign) {
  require(tf().TF_TensorType(a) == tf().TF_TensorType(b) && shape_of(a) == shape_of(b),
          "cannot add a tensor of shape ", shape_of(b), " to one of shape ", shape_of(a),
          ", or of another type");
  if (tf().TF_TensorType(a) == TF_COMPLEX64) {
    add_reals<float>(gpu, target, a, b, sign);
  } else {
    add_reals<double>(gpu, target, a, b, sign);
  }
}

// TensorFlow's own fallback for these would dereference device addresses on the host.
template <int kSign>
void update_variable(void* /*state*/, TF_OpKernelContext* context) {
  KernelContext::run(context, [](KernelContext& call) {
    call.lock_variables({0});
    const Tensor variable = call.variable(0);
    add_on_host(call.gpu(), variable.get(), variable.get(), call.input(1).get(), kSign);
  });
}

// Has a cluster write into a tensor that TensorFlow has already allocated.
class GivenOutput final : public CallMemory {
 public:
  GivenOutput(CallMemory& memory, const TF_Tensor* output) : memory_(&memory), output_(output) {}

  Address allocate_temporary(int64_t bytes) override { return memory_->allocate_temporary(bytes); }

  void* allocate_output(int /*index*/, DType /*dtype*/, const Shape& shape) override {
    require(shape == shape_of(output_), "cannot add tensor lists whose elements differ in shape");
    return tf().TF_TensorData(output_);
  }

 private:
  CallMemory* memory_;
  const TF_Tensor* output_;
};

void add_elements(TF_OpKernelContext* context, TF_Tensor* a, TF_Tensor* b, TF_Tensor* sum) {
  KernelContext::run(context, [&](KernelContext& call) {
    if (!dtype_from_tensorflow(tf().TF_TensorType(a)) || tf().TF_TensorType(a) == TF_COMPLEX64) {
      add_on_host(call.gpu(), sum, a, b, 1);
      return;
    }
    static auto* const adder = new ClusterRunner(
        {.arguments = {Place::device, Place::device},
         .nodes = {{.spec = op_registry().find("AddV2"), .inputs = {{.index = 0}, {.index = 1}}}},
         .outputs = {{.source = {.node = 0}}}});
    GivenOutput memory(call, sum);
    adder->run(call.gpu(), {argument_of(a), argument_of(b)}, memory);
  });
}

void zero_element(TF_OpKernelContext* context, TF_Tensor* /*like*/, TF_Tensor* zeros) {
  KernelContext::run(context, [&](KernelContext& /*call*/) {
    fill_bytes(address_of(zeros), 0, tf().TF_TensorByteSize(zeros));
  });
}

void add_variants(void* /*state*/, TF_OpKernelContext* context) {
  KernelContext::run(context, [&](KernelContext& /*call*/) {
    const Status status;
    tf().TF_AddNVariant(context, add_elements, status.get());
    status.check();
  });
}

void zero_variant(void* /*state*/, TF_OpKernelContext* context) {
  KernelContext::run(context, [&](KernelContext& /*call*/) {
    const Status status;
    tf().TF_ZerosLikeVariant(context, zero_element, status.get());
    status.check();
  });
}

// TensorFlow's own kernel for this does nothing.
void synchronize(void* /*state*/, TF_OpKernelContext* context) {
  KernelContext::run(context, [](KernelContext& call) { call.gpu().synchronize(); });
}

}  // namespace

void register_special_kernels() {
  for (const TF_DataType type : {TF_DOUBLE, TF_COMPLEX64, TF_COMPLEX128}) {
    register_kernel({"AssignAddVariableOp", {{"dtype", type}}, {"resource"}}, update_variable<1>);
    register_kernel({"AssignSubVariableOp", {{"dtype", type}}, {"resource"}}, update_variable<-1>);
  }
  register_kernel({"SyncDevice", {}, {}}, synchronize);
  register_kernel({"AddN", {{"T", TF_VARIANT}}, {}}, add_variants);
  register_kernel({"ZerosLike", {{"T", TF_VARIANT}}, {}}, zero_variant);
}

}  // namespace tfdml
