#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "ops/registry.h"
#include "runtime/address.h"

namespace tfdml {

enum class Place : uint8_t { variable, host, device };

// An output of an earlier node, or an argument of the cluster.
struct Source {
  static constexpr int kArgument = -1;

  int node = kArgument;
  int index = 0;
};

struct ClusterNode {
  std::string name;
  const OpSpec* spec = nullptr;
  Attributes attributes;
  std::vector<int> output_types;  // TensorFlow's numbers.
  std::vector<Source> inputs;
};

struct ClusterOutput {
  Source source;
  Place place = Place::device;
};

// TensorFlow ops that run as one program, in an order in which they can run.
struct Cluster {
  std::vector<Place> arguments;
  std::vector<ClusterNode> nodes;
  std::vector<ClusterOutput> outputs;
};

// One argument on one call.
struct Argument {
  DType dtype = DType::float32;
  Shape shape;
  void* data = nullptr;  // An Address, unless the argument's place is the host.
  // For a variable: the first argument that is the same variable.
  int first_alias = 0;

  std::span<const std::byte> host_bytes() const {
    return {static_cast<const std::byte*>(data),
            static_cast<size_t>(element_count(shape) * byte_width(dtype))};
  }
};

// The memory of one call.
class CallMemory {
 public:
  virtual ~CallMemory() = default;

  // Device memory that lasts until the call returns.
  virtual Address allocate_temporary(int64_t bytes) = 0;
  // An Address, unless the output's place is the host.
  virtual void* allocate_output(int index, DType dtype, const Shape& shape) = 0;
};

}  // namespace tfdml
