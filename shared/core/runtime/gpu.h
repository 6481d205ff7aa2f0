#pragma once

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

  uint8_t number() const { return number_; }
  const Adapter& adapter() const { return adapter_; }
  const DeviceLimits& limits() const { return device_->limits(); }
  std::unique_ptr<Operator> create_operator(const directml::OperatorSpec& spec) {
    return device_->create_operator(spec);
  }

  // A whole heap, for an allocator to carve up. Empty if there is no room.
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

  std::mutex readback_mutex_;
  std::unique_ptr<Buffer> readback_;
};

}  // namespace tfdml
