#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/runner.h"

namespace tfdml {

// Gives a call temporaries and outputs that lie between guard bytes.
class GuardedMemory final : public CallMemory {
 public:
  GuardedMemory(Gpu& gpu, const Cluster& cluster, CallMemory& memory)
      : gpu_(&gpu), cluster_(&cluster), memory_(&memory) {}

  Address allocate_temporary(int64_t bytes) override;
  void* allocate_output(int index, DType dtype, const Shape& shape) override;
  // Replaces each variable by a guarded copy.
  void guard_variables(std::vector<Argument>& arguments);

  // Throws if a guard has changed. Otherwise copies outputs and variables to where they belong.
  void finish();

 private:
  struct Block {
    std::string name;
    Address start;
    int64_t bytes;
    std::optional<Address> original;
  };

  Address allocate(std::string name, int64_t bytes, std::optional<Address> original);
  void check_guard(const Block& block, Address guard, const char* side) const;

  Gpu* gpu_;
  const Cluster* cluster_;
  CallMemory* memory_;
  std::vector<Block> blocks_;
};

// Like runner.run, but a write just outside a tensor is an error.
void run_guarded(ClusterRunner& runner, Gpu& gpu, std::vector<Argument> arguments,
                 CallMemory& memory);

}  // namespace tfdml
