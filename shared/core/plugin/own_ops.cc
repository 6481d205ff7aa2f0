#include "plugin/own_ops.h"

#include "plugin/tf_api.h"

namespace tfdml {

void define_op(const char* name, const OpDeclaration& declaration) {
  TF_OpDefinitionBuilder* builder = tf().TF_NewOpDefinitionBuilder(name);
  for (const char* input : declaration.inputs) {
    tf().TF_OpDefinitionBuilderAddInput(builder, input);
  }
  for (const char* output : declaration.outputs) {
    tf().TF_OpDefinitionBuilderAddOutput(builder, output);
  }
  for (const char* attribute : declaration.attributes) {
    tf().TF_OpDefinitionBuilderAddAttr(builder, attribute);
  }
  tf().TF_OpDefinitionBuilderSetIsStateful(builder, true);
  tf().TF_OpDefinitionBuilderSetShapeInferenceFunction(
      builder, tf().TF_ShapeInferenceContextSetUnknownShape);
  const Status status;
  tf().TF_RegisterOpDefinition(builder, status.get());
  status.check();
}

}  // namespace tfdml
