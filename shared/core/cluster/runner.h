#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/lowering.h"
#include "runtime/gpu.h"

namespace tfdml {

// Runs one cluster, specialising it for each new set of argument shapes. Thread-safe.
class ClusterRunner {
 public:
  explicit ClusterRunner(Cluster cluster);

  const Cluster& cluster() const { return cluster_; }

  void run(Gpu& gpu, std::vector<Argument> arguments, CallMemory& memory);

 private:
  struct Compiled;
  // Philox's key, then its counter.
  using RandomState = std::array<uint64_t, 3>;

  std::string key_of(const Gpu& gpu, const std::vector<Argument>& arguments) const;
  std::shared_ptr<const Compiled> find_or_compile(Gpu& gpu, const std::vector<Argument>& arguments,
                                                  CallMemory& memory);
  RandomState take_random_state(const RandomDraw& draw);

  Cluster cluster_;
  uint64_t id_;
  std::mutex mutex_;
  std::vector<bool> specialized_on_value_;
  std::deque<std::string> cached_keys_;  // Oldest first. The shared cache may have dropped some.
  std::map<int, RandomState> generators_;
};

}  // namespace tfdml
