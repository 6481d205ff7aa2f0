// What the objects of one device share.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "machine.h"
#include "timeline.h"

namespace wsl_sim {

// Finds the object that an address lies in.
template <class Object>
class AddressMap {
 public:
  void insert(uint64_t start, uint64_t size, Object* object) {
    const std::lock_guard lock(mutex_);
    ranges_by_end_[start + size] = {start, object};
  }

  void erase(uint64_t start) {
    const std::lock_guard lock(mutex_);
    ranges_by_end_.erase(ranges_by_end_.upper_bound(start));
  }

  Object* find(uint64_t address) const {
    const std::lock_guard lock(mutex_);
    const auto range = ranges_by_end_.upper_bound(address);
    const bool found = range != ranges_by_end_.end() && range->second.start <= address;
    return found ? range->second.object : nullptr;
  }

 private:
  struct Range {
    uint64_t start;
    Object* object;
  };

  mutable std::mutex mutex_;
  std::map<uint64_t, Range> ranges_by_end_;
};

class DescriptorHeap;
class Resource;

struct DeviceState {
  const Gpu& gpu;
  std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();
  AddressMap<Resource> resources;               // By GPU address.
  AddressMap<DescriptorHeap> descriptor_heaps;  // By CPU handle.
};

}  // namespace wsl_sim
