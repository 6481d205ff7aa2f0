#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "device/device.h"
#include "runtime/address.h"
#include "runtime/executable.h"
#include "runtime/pipeline_cache.h"
#include "runtime/queue.h"

namespace tfdml {

// Host bytes that a program needs in device memory.
struct Upload {
  Address target;
  std::span<const std::byte> bytes;
};

// One adapter's memory and work. Thread-safe. Work runs in the order of the calls, so memory may be
// reused as soon as its last use has been queued.
class Gpu {
 public:
  // Opens visible adapter `number` on first use, and keeps it until the process ends.
  static Gpu& get(int number);

  // Before the process exits: refuses new work, and gives the rest a few seconds to finish.
  static void close_all();

  // Names a cache outside the runtime that holds device objects. `drop` must not use a Gpu.
  static void drop_when_memory_is_short(void (*drop)());

  uint8_t number() const { return number_; }
  const Adapter& adapter() const { return adapter_; }
  const DeviceLimits& limits() const { return device_->limits(); }
  std::unique_ptr<Operator> create_operator(const directml::OperatorSpec& spec);

  // A whole heap, for an allocator to carve up. Empty if there is no room. A device that has failed
  // gives an address without memory, so that the next op can report the real cause.
  std::optional<Address> allocate_heap(size_t bytes);
  void free_heap(Address heap);
  uint64_t allocated_bytes();

  std::shared_ptr<Executable> compile(Program program);
  void run(Executable& executable, std::span<const Address> slots,
           std::span<const Upload> uploads = {});

  // The caller's bytes are free on return.
  void upload(Address target, std::span<const std::byte> bytes);
  // Waits for the data.
  void download(std::span<std::byte> bytes, Address source);
  void synchronize();
  // Throws if the device has failed.
  void check_health();

 private:
  Gpu(int number, Adapter adapter);

  // Runs `action` under the lock. After a device fault, every later call fails the same way,
  // because queued work may have been lost.
  template <typename Action>
  auto locked(const Action& action);

  // Under the lock. If memory runs out in `action`, drops the caches and tries once more.
  template <typename Action>
  auto making_room(const Action& action);

  void drop_caches();
  void record_fault(const std::exception& error);
  std::optional<Address> create_heap(size_t bytes);
  BufferOffset place_of(Address address, size_t bytes) const;
  void rebind_heaps();
  void wait(Ticket ticket);

  uint8_t number_;
  Adapter adapter_;
  std::unique_ptr<Device> device_;
  PipelineCache pipelines_;

  std::mutex mutex_;
  Queue queue_;
  std::vector<std::unique_ptr<Buffer>> heaps_;
  uint64_t heap_epoch_ = 0;
  std::exception_ptr fault_;
  std::atomic<uint16_t> heaps_without_memory_ = 0;

  std::mutex readback_mutex_;
  std::unique_ptr<Buffer> readback_;
};

}  // namespace tfdml
