// TensorFlow's C API, looked up at run time so that one binary serves many versions.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/c/experimental/grappler/grappler.h"
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/kernels_experimental.h"
#include "tensorflow/c/ops.h"

#define TFDML_TENSORFLOW_FUNCTIONS(X)                \
  X(TF_AddNVariant)                                  \
  X(TF_AllocateOutput)                               \
  X(TF_AllocateTemp)                                 \
  X(TF_AllocateTensor)                               \
  X(TF_AssignRefVariable)                            \
  X(TF_AssignVariable)                               \
  X(TF_DeleteBuffer)                                 \
  X(TF_DeleteGraph)                                  \
  X(TF_DeleteImportGraphDefOptions)                  \
  X(TF_DeleteSession)                                \
  X(TF_DeleteSessionOptions)                         \
  X(TF_DeleteStatus)                                 \
  X(TF_DeleteTensor)                                 \
  X(TF_Dim)                                          \
  X(TF_ForwardInputOrAllocateOutput)                 \
  X(TF_GetAllOpList)                                 \
  X(TF_GetCode)                                      \
  X(TF_GetFetchNodesList)                            \
  X(TF_GetFetchNodesListSize)                        \
  X(TF_GetInput)                                     \
  X(TF_GetInputTensorFromVariable)                   \
  X(TF_GetNodesToPreserveList)                       \
  X(TF_GetNodesToPreserveListSize)                   \
  X(TF_GetAllRegisteredKernels)                      \
  X(TF_GetStream)                                    \
  X(TF_GraphImportGraphDef)                          \
  X(TF_GraphOperationByName)                         \
  X(TF_IsRefInput)                                   \
  X(TF_KernelBuilder_HostMemory)                     \
  X(TF_KernelBuilder_Priority)                       \
  X(TF_KernelBuilder_TypeConstraint)                 \
  X(TF_MaybeLockVariableInputMutexesInOrder)         \
  X(TF_Message)                                      \
  X(TF_NewGraph)                                     \
  X(TF_NewImportGraphDefOptions)                     \
  X(TF_NewKernelBuilder)                             \
  X(TF_NewOpDefinitionBuilder)                       \
  X(TF_NewSession)                                   \
  X(TF_NewSessionOptions)                            \
  X(TF_NewStatus)                                    \
  X(TF_NumDims)                                      \
  X(TF_OpDefinitionBuilderAddAttr)                   \
  X(TF_OpDefinitionBuilderAddInput)                  \
  X(TF_OpDefinitionBuilderAddOutput)                 \
  X(TF_OpDefinitionBuilderSetIsStateful)             \
  X(TF_OpDefinitionBuilderSetShapeInferenceFunction) \
  X(TF_OpKernelConstruction_Failure)                 \
  X(TF_OpKernelConstruction_GetAttrBool)             \
  X(TF_OpKernelConstruction_GetAttrFloat)            \
  X(TF_OpKernelConstruction_GetAttrFloatList)        \
  X(TF_OpKernelConstruction_GetAttrInt64)            \
  X(TF_OpKernelConstruction_GetAttrInt64List)        \
  X(TF_OpKernelConstruction_GetAttrSize)             \
  X(TF_OpKernelConstruction_GetAttrString)           \
  X(TF_OpKernelConstruction_GetAttrType)             \
  X(TF_OpKernelConstruction_GetAttrTypeList)         \
  X(TF_OpKernelConstruction_GetName)                 \
  X(TF_OpKernelContext_Failure)                      \
  X(TF_OpKernelContext_ForwardRefInputToRefOutput)   \
  X(TF_RegisterKernelBuilder)                        \
  X(TF_RegisterOpDefinition)                         \
  X(TF_ReleaseVariableInputLockHolder)               \
  X(TF_SessionRun)                                   \
  X(TF_SetConfig)                                    \
  X(TF_SetOutput)                                    \
  X(TF_SetStatus)                                    \
  X(TF_ShapeInferenceContextSetUnknownShape)         \
  X(TF_TensorByteSize)                               \
  X(TF_TensorData)                                   \
  X(TF_TensorType)                                   \
  X(TF_Version)                                      \
  X(TF_ZerosLikeVariant)

namespace tfdml {

struct TensorFlowApi {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define TFDML_DECLARE(name) decltype(&::name) name = nullptr;
  TFDML_TENSORFLOW_FUNCTIONS(TFDML_DECLARE)
  TFDML_DECLARE(TF_OpKernelConstruction_GetNodeDef)  // Null in TensorFlow 2.10.
#undef TFDML_DECLARE

  std::vector<std::string> missing;
};

const TensorFlowApi& tf();

// For behaviour that differs between versions and cannot be probed. 15 stands for TensorFlow 2.15.
bool tensorflow_is_before(int minor_version);

class Status {
 public:
  Status() : status_(tf().TF_NewStatus(), tf().TF_DeleteStatus) {}

  TF_Status* get() const { return status_.get(); }
  // Throws if the last call failed.
  void check() const;

 private:
  std::unique_ptr<TF_Status, void (*)(TF_Status*)> status_;
};

// Copies and frees a buffer that TensorFlow has handed over.
std::string take_buffer(TF_Buffer* buffer);

// Call it inside a catch block.
void set_status_from_exception(TF_Status* status);

// No exception may reach TensorFlow, which would end the process.
template <typename Action>
void report_to(TF_Status* status, const Action& action) {
  try {
    action();
  } catch (...) {
    set_status_from_exception(status);
  }
}

}  // namespace tfdml
