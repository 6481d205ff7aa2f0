// Conversions between element types.
#include "ops/dtype_sets.h"
#include "ops/families.h"

namespace tfdml {
namespace {

// Clears the bits of a float32's fraction that a 16-bit float lacks, so that nothing rounds up.
Value truncated_for(const Value& x, DType half) {
  const uint32_t kept_bits = half == DType::float16 ? 0xffffe000 : 0xffff0000;
  return select(is_nan(x), x, bitcast(bitcast(x, DType::uint32) & kept_bits, DType::float32));
}

Value cast_op(Op& op) {
  const Value x = op.input(0);
  const DType target = op.type_attribute("DstT");
  const bool narrows_float =
      x.dtype() == DType::float32 && is_float(target) && target != DType::float32;
  if (narrows_float && op.attribute<bool>("Truncate")) {
    return cast(truncated_for(x, target), target);
  }
  return cast(x, target);
}

Value bitcast_op(Op& op) {
  return bitcast(op.input(0), op.type_attribute("type"));
}

}  // namespace

void register_cast_ops(OpRegistry& ops) {
  ops.add("Cast", cast_op).type("SrcT", all_types()).type("DstT", all_types());
  ops.add("Bitcast", bitcast_op)
      .type("T", numbers())
      .type("type", numbers())
      .with(&OpSpec::keeps_halves);
}

}  // namespace tfdml
