#include "cluster/guarded_memory.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "kernels/byte_kernels.h"

namespace tfdml {
namespace {

constexpr int64_t kGuardBytes = 4096;
using Guard = std::array<std::byte, kGuardBytes>;

// Uneven, so that a stray copy of one guard's bytes into another shows too.
constexpr Guard kPattern = [] {
  Guard pattern{};
  for (size_t index = 0; index < pattern.size(); ++index) {
    pattern.at(index) = static_cast<std::byte>(1 + (index * 37 % 251));
  }
  return pattern;
}();

}  // namespace

Address GuardedMemory::allocate(std::string name, int64_t bytes, std::optional<Address> original) {
  const Address start = memory_->allocate_temporary(bytes + (2 * kGuardBytes));
  gpu_->upload(start, kPattern);
  gpu_->upload(start + kGuardBytes + bytes, kPattern);
  blocks_.push_back({std::move(name), start, bytes, original});
  return start + kGuardBytes;
}

Address GuardedMemory::allocate_temporary(int64_t bytes) {
  return allocate("a temporary", bytes, std::nullopt);
}

void* GuardedMemory::allocate_output(int index, DType dtype, const Shape& shape) {
  void* output = memory_->allocate_output(index, dtype, shape);
  if (cluster_->outputs[index].place == Place::host) {
    return output;
  }
  const int64_t bytes = element_count(shape) * byte_width(dtype);
  return allocate(cat("output ", index), bytes, Address::from_pointer(output)).pointer();
}

void GuardedMemory::guard_variables(std::vector<Argument>& arguments) {
  for (int index = 0; index < std::ssize(arguments); ++index) {
    Argument& argument = arguments[index];
    if (cluster_->arguments[index] != Place::variable) {
      continue;
    }
    if (argument.first_alias != index) {
      argument.data = arguments[argument.first_alias].data;
      continue;
    }
    const int64_t bytes = element_count(argument.shape) * byte_width(argument.dtype);
    const Address original = Address::from_pointer(argument.data);
    const Address copy = allocate(cat("variable ", index), bytes, original);
    copy_bytes(copy, original, bytes);
    argument.data = copy.pointer();
  }
}

void GuardedMemory::check_guard(const Block& block, Address guard, const char* side) const {
  Guard found{};
  gpu_->download(found, guard);
  const auto first_change = std::ranges::mismatch(found, kPattern).in1 - found.begin();
  expect(first_change == kGuardBytes, "a shader wrote ", side, " ", block.name, " (", block.bytes,
         " bytes), at byte ", first_change, " of the guard");
}

void GuardedMemory::finish() {
  for (const Block& block : blocks_) {
    check_guard(block, block.start, "before");
    check_guard(block, block.start + kGuardBytes + block.bytes, "after");
  }
  for (const Block& block : blocks_) {
    if (block.original) {
      copy_bytes(*block.original, block.start + kGuardBytes, block.bytes);
    }
  }
}

void run_guarded(ClusterRunner& runner, Gpu& gpu, std::vector<Argument> arguments,
                 CallMemory& memory) {
  GuardedMemory guarded(gpu, runner.cluster(), memory);
  guarded.guard_variables(arguments);
  runner.run(gpu, std::move(arguments), guarded);
  guarded.finish();
}

}  // namespace tfdml
