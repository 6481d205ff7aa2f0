// What the lowering of a TensorFlow op sees.
#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "graph/elementwise.h"
#include "graph/movement.h"
#include "graph/reduction.h"
#include "graph/scatter.h"
#include "graph/value.h"
#include "ops/attributes.h"

namespace tfdml {

// One node of a cluster, on one set of input shapes.
class Op {
 public:
  explicit Op(const Attributes& attributes) : attributes_(&attributes) {}
  virtual ~Op() = default;

  virtual Graph& graph() const = 0;
  // Inputs are numbered as in a NodeDef: each member of a list counts.
  virtual int input_count() const = 0;
  virtual Value input(int index) const = 0;

  // The current value of the variable whose handle is input `index`.
  virtual Value variable(int index) = 0;
  // The value must have the variable's dtype and shape.
  virtual void assign(int index, const Value& value) = 0;

  // The elements of a value, now. It must derive from the op's host inputs and from shapes, unless
  // the op is registered as data dependent. The plan is specialised on the answer.
  virtual std::vector<Scalar> evaluate(const Value& value) = 0;

  // The node's Philox state for this call: six uint32, the key and then the counter. It starts from
  // the attributes `seed` and `seed2`, and each call moves the counter on by `blocks`.
  virtual Value next_random_state(int64_t blocks) = 0;

  std::vector<Value> inputs(int first, int count) const;
  // The elements of an integer host input of any rank.
  std::vector<int64_t> integers(int index);
  // A host input that must have exactly one element.
  int64_t integer(int index);

  // Attributes that the graph leaves out have their defaults.
  bool has_attribute(std::string_view name) const { return attributes_->contains(name); }
  DType type_attribute(std::string_view name) const;
  std::vector<float> float_list_attribute(std::string_view name) const;

  template <typename Kind>
  const Kind& attribute(std::string_view name) const {
    const auto found = attributes_->find(name);
    const Kind* value = found == attributes_->end() ? nullptr : std::get_if<Kind>(&found->second);
    require(value != nullptr, "attribute '", name, "' is missing or has the wrong type");
    return *value;
  }

 private:
  const Attributes* attributes_;
};

// An op's results, numbered as in a NodeDef.
struct Outputs {
  Outputs() = default;
  // NOLINTBEGIN(google-explicit-constructor): lets a lowering return a value or a list.
  Outputs(const Value& value) : values{value} {}
  Outputs(std::vector<Value> list) : values(std::move(list)) {}
  Outputs(std::initializer_list<Value> list) : values(list) {}
  // NOLINTEND(google-explicit-constructor)

  std::vector<Value> values;
};

}  // namespace tfdml
