#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>

#include "kernels/kernel.h"
#include "runtime/program.h"

namespace tfdml {

// Where a node's elements are, relative to one of the addresses of a run.
struct Location {
  int slot = -1;
  uint32_t offset = 0;
};

// Turns kernels into dispatches.
class DispatchBuilder {
 public:
  using Locate = std::function<Location(const BufferUse&)>;

  // No submit costs much more than `max_cost`: a dispatch that would is cut into ranges of groups.
  explicit DispatchBuilder(Locate locate, double max_cost = HUGE_VAL)
      : locate_(std::move(locate)), max_cost_(max_cost) {}

  // Adds kernels that follow all earlier ones and are independent of each other. Those with the
  // same source share a dispatch, in which each thread group looks up its own parameters.
  void add_level(const std::vector<Kernel>& kernels);

  // Adds a dispatch that is complete already.
  void add(Dispatch dispatch);

  Program finish() { return std::move(program_); }

 private:
  Dispatch dispatch_of(std::span<const Kernel* const> batch);
  void add_in_pieces(const Dispatch& whole);
  std::shared_ptr<const std::string> shader_source(const Kernel& kernel, bool batched);

  Locate locate_;
  double max_cost_;
  double submit_cost_ = 0;
  Program program_;
  std::unordered_map<std::string, std::shared_ptr<const std::string>> sources_;
};

}  // namespace tfdml
