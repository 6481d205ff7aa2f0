#pragma once

#include <memory>
#include <vector>

#include "cluster/directml/product.h"
#include "cluster/directml/verdict.h"
#include "planner/plan.h"
#include "runtime/executable.h"
#include "runtime/pipeline_cache.h"

namespace tfdml::directml {

// Runs products on random numbers, with DirectML and with the project's kernels.
class Examiner {
 public:
  explicit Examiner(const Adapter& adapter);

  Verdict examine(const Product& product);

 private:
  // One way to compute the product, and where its slots are.
  struct Contender {
    std::shared_ptr<Executable> executable;
    std::vector<Address> slots;
    std::vector<std::byte> constants;
    double best_seconds;
  };

  Verdict compare(const Product& product, std::shared_ptr<const Operator> compiled);
  Address reserve(int64_t bytes);
  Contender prepare(const Value& result, std::vector<Address> slots);
  void replace_heap();
  void upload(Address target, std::span<const std::byte> bytes);
  std::vector<float> download(Address source, int64_t count, DType dtype);
  void run(Contender& contender, size_t result_slot, Address result);

  std::unique_ptr<Device> device_;
  PipelineCache pipelines_;
  Queue queue_;
  PlanLimits limits_;
  // All tensors of one product share a buffer, as they do when training.
  std::unique_ptr<Buffer> heap_;
  uint64_t heap_epoch_ = 0;
  uint64_t reserved_bytes_ = 0;
};

}  // namespace tfdml::directml
