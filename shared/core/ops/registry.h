// The table of ops. It drives both kernel registration and clustering.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ops/op.h"

namespace tfdml {

using DTypes = std::vector<DType>;
using Lowering = std::function<Outputs(Op&)>;

struct TypeConstraint {
  std::string attribute;
  DTypes allowed;
};

struct OpSpec {
  std::string name;
  Lowering lower;
  // A kernel is registered for each combination. Other type attributes take any type.
  std::vector<TypeConstraint> types;
  // The inputs, by their names in the OpDef, whose values the lowering evaluates.
  std::vector<std::string> host_inputs;
  // TensorFlow or the plugin has a kernel that needs no shader, so this only runs in clusters.
  bool cluster_only = false;
  // The outputs depend on the shapes of the inputs and not on their elements.
  bool reads_only_shapes = false;
  // The lowering evaluates device data, so the op runs alone and waits for the device.
  bool data_dependent = false;
  // The results come from a random number generator, which only the device has.
  bool draws_random_numbers = false;
  // The op's variables are TensorFlow 1's references, so it runs alone (see reference.cc).
  bool takes_references = false;
  // Input 0 is a variable that the op assigns.
  bool writes_variable = false;
  // The lowering gets 16-bit floats as they are, and not as float32 (see precision.h).
  bool keeps_halves = false;

  OpSpec& type(std::string attribute, DTypes allowed);
  OpSpec& host(std::vector<std::string> inputs);
  // Sets a flag, as in `.with(&OpSpec::cluster_only)`.
  OpSpec& with(bool OpSpec::* flag);
};

class OpRegistry {
 public:
  OpSpec& add(const std::string& name, Lowering lower);
  OpSpec& add(const OpSpec& spec);
  // An op that has been added already.
  OpSpec& at(std::string_view name);
  // Null for an op with no lowering.
  const OpSpec* find(std::string_view name) const;
  const std::map<std::string, OpSpec, std::less<>>& all() const { return specs_; }

 private:
  std::map<std::string, OpSpec, std::less<>> specs_;
};

const OpRegistry& op_registry();

}  // namespace tfdml
