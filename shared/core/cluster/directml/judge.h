#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/lru_cache.h"
#include "cluster/directml/product.h"
#include "cluster/directml/verdict.h"
#include "device/adapter.h"
#include "device/compiler/disk_cache.h"

namespace tfdml::directml {

// Decides which products DirectML gets on one adapter. It runs them in a child process, so that no
// crash, hang or lost device reaches this one, and remembers the verdicts. Thread-safe.
class Judge {
 public:
  // Kept until the process ends. Throws Error if the library or the trial program cannot be read.
  static Judge& of(const Adapter& adapter);

  // Runs a few small products of every kind, whatever was found before.
  Verdict run_trial();

  // For each product, whether DirectML is right and faster. `before_timing` is called if any must
  // be run to find out.
  std::vector<bool> choose(std::span<const Product> products,
                           const std::function<void()>& before_timing);

 private:
  using Clock = std::chrono::steady_clock;
  // Returns whether to go on.
  using OnVerdict = std::function<bool(const std::string& product, const Verdict&)>;

  explicit Judge(const Adapter& adapter);

  bool passes_trial();
  Verdict trial();
  void examine_within_budget(std::vector<Product> products);
  // Returns how many products got a verdict: at least one.
  size_t examine(std::span<const std::string> products, const OnVerdict& on_verdict) const;

  std::optional<Verdict> recall(const std::string& subject);
  void remember(const std::string& subject, const Verdict& verdict);

  uint32_t api_index_;
  std::string identity_;
  std::mutex mutex_;
  DiskCache on_disk_;
  LruCache<Verdict> in_memory_;
  Clock::duration budget_;
};

}  // namespace tfdml::directml
