#include "device/directml/engine.h"

#include <array>
#include <deque>

#include "base/arithmetic.h"
#include "base/error.h"
#include "device/common.h"
#include "device/directml/library.h"

namespace tfdml::directml {
namespace {

// Version 1.8. Before 1.7, an input and an output could not share a buffer.
constexpr DML_FEATURE_LEVEL kMinFeatureLevel = DML_FEATURE_LEVEL_5_0;

// A DML_OPERATOR_DESC and all that it points to.
class Description {
 public:
  explicit Description(const OperatorSpec& spec) : spec_(spec) {
    std::visit([this](const auto& kind) { describe(kind); }, spec.kind);
  }
  Description(const Description&) = delete;
  Description& operator=(const Description&) = delete;

  const DML_OPERATOR_DESC* get() const { return &operator_; }

 private:
  struct TensorDescription {
    DML_BUFFER_TENSOR_DESC buffer;
    DML_TENSOR_DESC tensor;
  };

  const UINT* keep(const std::array<int64_t, 4>& numbers) {
    return arrays_.emplace_back(numbers.begin(), numbers.end()).data();
  }

  const DML_TENSOR_DESC* describe(const Tensor& tensor) {
    TensorDescription& kept = tensors_.emplace_back();
    kept.buffer = {
        .DataType = spec_.half ? DML_TENSOR_DATA_TYPE_FLOAT16 : DML_TENSOR_DATA_TYPE_FLOAT32,
        .DimensionCount = static_cast<UINT>(tensor.sizes.size()),
        .Sizes = keep(tensor.sizes),
        .Strides = keep(tensor.strides),
        .TotalTensorSizeInBytes = tensor_bytes(tensor, spec_.half)};
    kept.tensor = {DML_TENSOR_TYPE_BUFFER, &kept.buffer};
    return &kept.tensor;
  }

  const DML_TENSOR_DESC* bias() { return spec_.bias ? describe(*spec_.bias) : nullptr; }
  const DML_OPERATOR_DESC* activation() const { return spec_.relu ? &activation_ : nullptr; }

  void describe(const GemmSpec& gemm) {
    const auto transform = [](bool transpose) {
      return transpose ? DML_MATRIX_TRANSFORM_TRANSPOSE : DML_MATRIX_TRANSFORM_NONE;
    };
    gemm_ = {.ATensor = describe(spec_.a),
             .BTensor = describe(spec_.b),
             .CTensor = bias(),
             .OutputTensor = describe(spec_.output),
             .TransA = transform(gemm.transpose_a),
             .TransB = transform(gemm.transpose_b),
             .Alpha = 1,
             .Beta = spec_.bias ? 1.0F : 0.0F,
             .FusedActivation = activation()};
    operator_ = {DML_OPERATOR_GEMM, &gemm_};
  }

  void describe(const ConvolutionSpec& convolution) {
    const auto per_axis = [&](int64_t ConvolutionAxis::* field) {
      return keep({convolution.axes[0].*field, convolution.axes[1].*field});
    };
    convolution_ = {.InputTensor = describe(spec_.a),
                    .FilterTensor = describe(spec_.b),
                    .BiasTensor = bias(),
                    .OutputTensor = describe(spec_.output),
                    .Mode = DML_CONVOLUTION_MODE_CROSS_CORRELATION,
                    .Direction = convolution.backward ? DML_CONVOLUTION_DIRECTION_BACKWARD
                                                      : DML_CONVOLUTION_DIRECTION_FORWARD,
                    .DimensionCount = static_cast<UINT>(convolution.axes.size()),
                    .Strides = per_axis(&ConvolutionAxis::stride),
                    .Dilations = per_axis(&ConvolutionAxis::dilation),
                    .StartPadding = per_axis(&ConvolutionAxis::start_padding),
                    .EndPadding = per_axis(&ConvolutionAxis::end_padding),
                    .OutputPadding = per_axis(&ConvolutionAxis::output_padding),
                    .GroupCount = static_cast<UINT>(convolution.groups),
                    .FusedActivation = activation()};
    operator_ = {DML_OPERATOR_CONVOLUTION, &convolution_};
  }

  const OperatorSpec& spec_;
  std::deque<std::vector<UINT>> arrays_;
  std::deque<TensorDescription> tensors_;
  DML_ACTIVATION_RELU_OPERATOR_DESC relu_{};  // A fused activation names no tensors.
  DML_OPERATOR_DESC activation_{DML_OPERATOR_ACTIVATION_RELU, &relu_};
  DML_GEMM_OPERATOR_DESC gemm_{};
  DML_CONVOLUTION_OPERATOR_DESC convolution_{};
  DML_OPERATOR_DESC operator_{};
};

bool supports_half(IDMLDevice* device) {
  const DML_FEATURE_QUERY_TENSOR_DATA_TYPE_SUPPORT query{DML_TENSOR_DATA_TYPE_FLOAT16};
  DML_FEATURE_DATA_TENSOR_DATA_TYPE_SUPPORT support{};
  check(device->CheckFeatureSupport(DML_FEATURE_TENSOR_DATA_TYPE_SUPPORT, sizeof(query), &query,
                                    sizeof(support), &support),
        "list its data types", device);
  return support.IsSupported != FALSE;
}

DML_EXECUTION_FLAGS flags_for(const OperatorSpec& spec) {
  // Volatile descriptors may change after recording, so a replay can follow its tensors.
  const DML_EXECUTION_FLAGS flags = DML_EXECUTION_FLAG_DESCRIPTORS_VOLATILE;
  // Tensor cores need this permission.
  return spec.half ? flags | DML_EXECUTION_FLAG_ALLOW_HALF_PRECISION_COMPUTATION : flags;
}

}  // namespace

void check(HRESULT result, const char* action, IDMLDevice* device) {
  if (SUCCEEDED(result)) {
    return;
  }
  const HRESULT removal = device == nullptr ? S_OK : device->GetDeviceRemovedReason();
  if (FAILED(removal)) {
    fail(ErrorCode::unavailable, "DirectML could not ", action,
         ": its device was removed. TFDML_DIRECTML=off does without it. Reason: ",
         d3d12::describe(removal));
  }
  fail(d3d12::is_out_of_memory(result) ? ErrorCode::resource_exhausted : ErrorCode::unavailable,
       "DirectML could not ", action, ": ", d3d12::describe(result));
}

IDMLDevice* Engine::device() {
  const std::scoped_lock lock(mutex_);
  if (device_ == nullptr) {
    if (library().path.empty()) {
      fail(ErrorCode::unavailable, "DirectML is not used: ", library().problem);
    }
    const auto create = find_function<decltype(&DMLCreateDevice1)>(SharedLibrary(library().path),
                                                                   "DMLCreateDevice1");
    check(create(d3d12_, DML_CREATE_DEVICE_FLAG_NONE, kMinFeatureLevel, IID_PPV_ARGS(&device_)),
          "start with feature level 5.0", nullptr);
  }
  return device_.Get();
}

std::unique_ptr<d3d12::D3d12Buffer> Engine::allocate(uint64_t bytes) const {
  if (bytes == 0) {
    return nullptr;
  }
  return std::make_unique<d3d12::D3d12Buffer>(d3d12_, BufferKind::heap, bytes,
                                              round_up(bytes, DML_PERSISTENT_BUFFER_ALIGNMENT));
}

std::unique_ptr<Operator> Engine::compile(const OperatorSpec& spec) {
  const std::string flaw = find_flaw(spec);
  if (!flaw.empty()) {
    fail(ErrorCode::invalid_argument, "DirectML cannot take an operator in which ", flaw);
  }
  IDMLDevice* dml = device();
  if (spec.half && !supports_half(dml)) {
    fail(ErrorCode::unimplemented, "DirectML has no float16 on this adapter");
  }

  auto result = std::make_unique<CompiledOperator>();
  result->spec = spec;
  result->device = dml;
  ComPtr<IDMLOperator> described;
  check(dml->CreateOperator(Description(spec).get(), IID_PPV_ARGS(&described)),
        "create an operator", dml);
  check(dml->CompileOperator(described.Get(), flags_for(spec), IID_PPV_ARGS(&result->compiled)),
        "compile an operator", dml);
  check(dml->CreateOperatorInitializer(1, result->compiled.GetAddressOf(),
                                       IID_PPV_ARGS(&result->initializer)),
        "create an initializer", dml);

  result->needs = binding_properties(result->compiled.Get());
  if (result->temporary_bytes() > kMaxBufferBytes) {
    fail(ErrorCode::unimplemented, "DirectML wants ", result->temporary_bytes(),
         " bytes of temporary memory");
  }
  result->persistent = allocate(result->needs.PersistentResourceSize);
  result->initializer_temporary =
      allocate(binding_properties(result->initializer.Get()).TemporaryResourceSize);
  return result;
}

}  // namespace tfdml::directml
