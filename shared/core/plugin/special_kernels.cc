#include "plugin/special_kernels.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "cluster/runner.h"
#include "kernels/byte_kernels.h"
#include "plugin/attr_value.h"
#include "plugin/kernel_table.h"
#include "plugin/parallel_concat.h"

namespace tfdml {
namespace {

template <typename Real>
std::vector<Real> download(Gpu& gpu, const TF_Tensor* tensor) {
  std::vector<Real> values(tf().TF_TensorByteSize(tensor) / sizeof(Real));
  gpu.download(std::as_writable_bytes(std::span(values)), address_of(tensor));
  return values;
}

// Complex numbers add as pairs of reals.
template <typename Real>
void add_reals(Gpu& gpu, const TF_Tensor* a, const TF_Tensor* b, const TF_Tensor* sum) {
  require(tf().TF_TensorType(a) == tf().TF_TensorType(b) && shape_of(a) == shape_of(b),
          "cannot add tensor lists whose elements differ in type or shape");
  std::vector<Real> sums = download<Real>(gpu, a);
  const std::vector<Real> terms = download<Real>(gpu, b);
  for (size_t i = 0; i < sums.size(); ++i) {
    sums[i] += terms[i];
  }
  gpu.upload(address_of(sum), std::as_bytes(std::span(sums)));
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

ClusterRunner& adder_for(DType dtype) {
  static std::mutex mutex;
  static auto* const adders = new std::map<DType, ClusterRunner>();
  const ClusterNode node{.spec = op_registry().find("AddV2"),
                         .output_types = {static_cast<int>(dtype)},
                         .inputs = {{.index = 0}, {.index = 1}}};
  const Cluster cluster{{Place::device, Place::device}, {node}, {{.source = {.node = 0}}}};
  const std::scoped_lock lock(mutex);
  return adders->try_emplace(dtype, cluster).first->second;
}

// The header says that a callback on a variant's elements owns its tensors, but later versions free
// them too.
void release_elements(std::initializer_list<TF_Tensor*> tensors) {
  static const bool callback_owns_them = tensorflow_is_before(19);
  if (callback_owns_them) {
    std::ranges::for_each(tensors, tf().TF_DeleteTensor);
  }
}

void add_elements(TF_OpKernelContext* context, TF_Tensor* a, TF_Tensor* b, TF_Tensor* sum) {
  KernelContext::run(context, [&](KernelContext& call) {
    const TF_DataType type = tf().TF_TensorType(a);
    if (type == TF_COMPLEX64) {
      add_reals<float>(call.gpu(), a, b, sum);
      return;
    }
    if (type == TF_DOUBLE || type == TF_COMPLEX128) {
      add_reals<double>(call.gpu(), a, b, sum);
      return;
    }
    GivenOutput memory(call, sum);
    const Argument first = argument_of(a);
    adder_for(first.dtype).run(call.gpu(), {first, argument_of(b)}, memory);
  });
  release_elements({a, b, sum});
}

void zero_element(TF_OpKernelContext* context, TF_Tensor* like, TF_Tensor* zeros) {
  KernelContext::run(context, [&](KernelContext& /*call*/) {
    fill_bytes(address_of(zeros), 0, tf().TF_TensorByteSize(zeros));
  });
  release_elements({like, zeros});
}

void add_variants(KernelContext& call) {
  const Status status;
  tf().TF_AddNVariant(call.get(), add_elements, status.get());
  status.check();
}

void zero_variant(KernelContext& call) {
  const Status status;
  tf().TF_ZerosLikeVariant(call.get(), zero_element, status.get());
  status.check();
}

// TensorFlow's own kernel for this does nothing.
void synchronize(KernelContext& call) {
  call.gpu().synchronize();
}

template <void (*kRun)(KernelContext&)>
OpKernel without_state(const NodeDef& /*node*/) {
  return kRun;
}

bool flag_of(const NodeDef& node, const char* name) {
  return std::get<bool>(parse_attribute(node.attributes.at(name)));
}

OpKernel assign_resource(const NodeDef& node) {
  return [validate_shape = flag_of(node, "validate_shape")](KernelContext& call) {
    const Status status;
    tf().TF_AssignVariable(call.get(), /*input_index=*/0, /*value_index=*/1, validate_shape,
                           copy_tensor, status.get());
    status.check();
  };
}

OpKernel assign_reference(const NodeDef& node) {
  const bool use_locking = flag_of(node, "use_locking");
  const bool validate_shape = flag_of(node, "validate_shape");
  return [=](KernelContext& call) {
    const Status status;
    tf().TF_AssignRefVariable(call.get(), /*input_ref_index=*/0, /*output_ref_index=*/0,
                              /*value_index=*/1, use_locking, validate_shape, copy_tensor,
                              status.get());
    status.check();
  };
}

void register_assignments() {
  const std::vector<ExistingKernel> existing = existing_kernels("AssignVariableOp");
  for (const TF_DataType type : kPlainTypes) {
    if (type == TF_INT32) {  // TensorFlow keeps these variables on the CPU.
      continue;
    }
    register_kernel({"Assign", {{"T", type}}}, assign_reference);
    const auto serves_any_device = [&](const ExistingKernel& kernel) {
      return kernel.device == "DEFAULT" && kernel.allows("dtype", type);
    };
    if (std::ranges::none_of(existing, serves_any_device)) {
      register_kernel({"AssignVariableOp", {{"dtype", type}}, {"resource"}}, assign_resource);
    }
  }
}

}  // namespace

void register_special_kernels() {
  register_assignments();
  register_parallel_concat_kernels();
  register_kernel({"SyncDevice"}, without_state<synchronize>);
  register_kernel({"AddN", {{"T", TF_VARIANT}}}, without_state<add_variants>);
  register_kernel({"ZerosLike", {{"T", TF_VARIANT}}}, without_state<zero_variant>);
}

}  // namespace tfdml
