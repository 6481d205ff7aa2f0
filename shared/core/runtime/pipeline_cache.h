#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/lru_cache.h"
#include "device/device.h"
#include "runtime/program.h"

namespace tfdml {

class PipelineCache {
 public:
  PipelineCache(Device& device, Api api) : device_(&device), api_(api) {}

  // One pipeline per dispatch, null for DirectML's. Missing ones are compiled on all cores.
  std::vector<std::shared_ptr<Pipeline>> pipelines_for(const Program& program);

  void clear();

 private:
  static constexpr size_t kCapacity = 2048;

  std::shared_ptr<Pipeline> compile(const std::string& source);

  Device* device_;
  Api api_;
  std::mutex mutex_;
  LruCache<std::shared_ptr<Pipeline>> by_source_{kCapacity};
};

}  // namespace tfdml
