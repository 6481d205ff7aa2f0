#include "runtime/pipeline_cache.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <unordered_map>

#include "base/log.h"
#include "base/text.h"
#include "device/shader_compiler.h"
#include "runtime/driver_call.h"

namespace tfdml {

std::shared_ptr<Pipeline> PipelineCache::compile(const std::string& source) {
  const DriverCall call;
  if (logging("shaders")) {
    log_line(cat("compiling\n", source));
  }
  const DeviceLimits& limits = device_->limits();
  const std::string bindings = cat("#define HEAP_SLOTS ", limits.heap_slots,
                                   "\n#define TYPED_QUADS ", limits.typed_quads ? 1 : 0, "\n");
  std::shared_ptr<Pipeline> pipeline =
      device_->create_pipeline(compile_shader(bindings + source, api_));
  const std::scoped_lock lock(mutex_);
  by_source_.insert(source, pipeline);
  return pipeline;
}

void PipelineCache::clear() {
  const std::scoped_lock lock(mutex_);
  by_source_ = LruCache<std::shared_ptr<Pipeline>>(kCapacity);
}

std::vector<std::shared_ptr<Pipeline>> PipelineCache::pipelines_for(const Program& program) {
  // Dispatches with the same shader share its source.
  std::unordered_map<const std::string*, std::shared_ptr<Pipeline>> found;
  std::vector<const std::string*> missing;
  {
    const std::scoped_lock lock(mutex_);
    for (const Dispatch& dispatch : program) {
      const auto [entry, is_new] = found.try_emplace(dispatch.source.get());
      if (!is_new || dispatch.directml) {
        continue;
      }
      if (const auto* cached = by_source_.find(*dispatch.source)) {
        entry->second = *cached;
      } else {
        missing.push_back(dispatch.source.get());
      }
    }
  }

  if (!missing.empty()) {
    std::atomic<size_t> next = 0;
    const auto work = [&] {
      for (size_t index = next++; index < missing.size(); index = next++) {
        found.at(missing[index]) = compile(*missing[index]);
      }
    };
    const size_t workers =
        std::clamp<size_t>(std::thread::hardware_concurrency(), 1, missing.size());
    std::vector<std::future<void>> others;
    for (size_t worker = 1; worker < workers; ++worker) {
      others.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& other : others) {
      other.get();
    }
  }

  std::vector<std::shared_ptr<Pipeline>> pipelines;
  pipelines.reserve(program.size());
  for (const Dispatch& dispatch : program) {
    pipelines.push_back(found.at(dispatch.source.get()));
  }
  return pipelines;
}

}  // namespace tfdml
