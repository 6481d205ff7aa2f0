#include "runtime/gpu.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "base/error.h"
#include "base/log.h"
#include "device/common.h"
#include "device/os.h"
#include "runtime/driver_call.h"

namespace tfdml {
namespace {

constexpr size_t kReadbackBytes = size_t{16} << 20U;
// TensorFlow's allocator answers a refusal by asking for a tenth less, rounded up to 256 bytes.
// From this size down that is no less, and it would ask for ever.
constexpr size_t kSmallestRefusableHeap = 2560;
constexpr std::chrono::seconds kLongestWaitAtExit{10};

struct Registry {
  std::mutex mutex;
  std::map<int, std::unique_ptr<Gpu>> gpus;
  std::vector<void (*)()> cache_droppers;
};

Registry& registry() {
  // Never destroyed: under WSL, Direct3D 12 unloads itself before static destructors run.
  static auto* const all = new Registry();
  return *all;
}

bool is_out_of_memory(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  return ours != nullptr && ours->code() == ErrorCode::resource_exhausted;
}

}  // namespace

Gpu& Gpu::get(int number) {
  const DriverCall call;
  const std::scoped_lock lock(registry().mutex);
  if (!registry().gpus.contains(number)) {
    registry().gpus.emplace(number,
                            std::unique_ptr<Gpu>(new Gpu(number, visible_adapters().at(number))));
    os::before_exit(close_all);
  }
  return *registry().gpus.at(number);
}

void Gpu::close_all() {
  static std::atomic<bool> closed = false;
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  if (closed.exchange(true) || os::is_forked_child() || !DriverCall::end_all(deadline)) {
    return;
  }
  for (const auto& [number, gpu] : registry().gpus) {
    try {
      sleep_until([&queue = gpu->queue_] { return queue.is_idle(); }, deadline);
    } catch (const Error&) {
      continue;  // A device that is lost runs nothing.
    }
  }
}

void Gpu::drop_when_memory_is_short(void (*drop)()) {
  const std::scoped_lock lock(registry().mutex);
  registry().cache_droppers.push_back(drop);
}

Gpu::Gpu(int number, Adapter adapter)
    : number_(static_cast<uint8_t>(number)),
      adapter_(std::move(adapter)),
      device_(open_device(adapter_)),
      pipelines_(*device_, adapter_.api),
      queue_(*device_),
      heaps_(device_->limits().heap_slots),
      readback_(device_->create_buffer(BufferKind::readback, kReadbackBytes)) {
  rebind_heaps();
}

template <typename Action>
auto Gpu::locked(const Action& action) {
  const DriverCall call;
  const std::scoped_lock lock(mutex_);
  if (fault_) {
    std::rethrow_exception(fault_);
  }
  try {
    return action();
  } catch (const std::exception& error) {
    if (!is_out_of_memory(error)) {
      record_fault(error);
    }
    throw;
  }
}

template <typename Action>
auto Gpu::making_room(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (!is_out_of_memory(error)) {
      throw;
    }
  }
  drop_caches();
  return action();
}

void Gpu::drop_caches() {
  queue_.shrink();
  pipelines_.clear();
  const std::scoped_lock lock(registry().mutex);
  for (void (*drop)() : registry().cache_droppers) {
    drop();
  }
}

// Call it under the lock, in a catch block.
void Gpu::record_fault(const std::exception& error) {
  if (!fault_) {
    fault_ = std::current_exception();
    // On some paths TensorFlow replaces the message with one of its own.
    log_line(error.what());
  }
}

void Gpu::wait(Ticket ticket) {
  const DriverCall call;
  try {
    // Without the lock, so that other threads can queue work meanwhile.
    device_->wait(ticket);
  } catch (const Error& error) {
    const std::scoped_lock lock(mutex_);
    record_fault(error);
    throw;
  }
}

std::unique_ptr<Operator> Gpu::create_operator(const directml::OperatorSpec& spec) {
  const DriverCall call;
  return device_->create_operator(spec);
}

void Gpu::rebind_heaps() {
  std::vector<Buffer*> buffers;
  buffers.reserve(heaps_.size());
  for (const std::unique_ptr<Buffer>& heap : heaps_) {
    buffers.push_back(heap.get());
  }
  try {
    device_->wait(queue_.flush());
    device_->bind_heaps(buffers);
  } catch (const Error& error) {
    fail_with_lost_work(error);
  }
  ++heap_epoch_;
}

std::optional<Address> Gpu::create_heap(size_t bytes) {
  const auto slot = std::ranges::find(heaps_, nullptr, &std::unique_ptr<Buffer>::get);
  if (slot == heaps_.end()) {
    return std::nullopt;
  }
  try {
    *slot = making_room([&] { return device_->create_buffer(BufferKind::heap, bytes); });
  } catch (const Error& error) {
    if (!is_out_of_memory(error)) {
      throw;
    }
    return std::nullopt;
  }
  rebind_heaps();
  return Address{.heap = static_cast<uint8_t>(slot - heaps_.begin()), .gpu = number_};
}

std::optional<Address> Gpu::allocate_heap(size_t bytes) {
  if (bytes > limits().max_heap_bytes) {
    return std::nullopt;
  }
  try {
    return locked([&] {
      const std::optional<Address> heap = create_heap(bytes);
      if (!heap && bytes < kSmallestRefusableHeap) {
        fail_for_good(cat("the GPU is out of memory, even for ", bytes, " bytes"));
      }
      return heap;
    });
  } catch (const std::exception&) {
    // Every later call fails as this one did, so nothing will use the address.
    Address nowhere{.gpu = number_};
    nowhere.mark += ++heaps_without_memory_;
    return nowhere;
  }
}

void Gpu::free_heap(Address heap) {
  locked([&] {
    device_->wait(queue_.flush());
    const std::unique_ptr<Buffer> freed = std::move(heaps_.at(heap.heap));
    rebind_heaps();
  });
}

uint64_t Gpu::allocated_bytes() {
  const std::scoped_lock lock(mutex_);
  uint64_t total = 0;
  for (const std::unique_ptr<Buffer>& heap : heaps_) {
    total += heap ? heap->size() : 0;
  }
  return total;
}

BufferOffset Gpu::place_of(Address address, size_t bytes) const {
  const bool ours = address.mark == Address().mark && address.gpu == number_ &&
                    address.heap < heaps_.size() && heaps_[address.heap] != nullptr;
  expect(ours && address.offset + bytes <= heaps_[address.heap]->size(),
         "a copy leaves this GPU's memory");
  return {heaps_[address.heap].get(), address.offset};
}

std::shared_ptr<Executable> Gpu::compile(Program program) {
  const DriverCall call;
  std::vector<std::shared_ptr<Pipeline>> pipelines;
  try {
    pipelines = pipelines_.pipelines_for(program);
  } catch (const Error& error) {
    // Not under the lock from the start, so that other threads can run while this one compiles.
    if (!is_out_of_memory(error)) {
      throw;
    }
    locked([&] { drop_caches(); });
    pipelines = pipelines_.pipelines_for(program);
  }
  // The sources are most of a program's bytes, and have done their job.
  for (Dispatch& dispatch : program) {
    dispatch.source.reset();
  }
  return std::make_shared<Executable>(*device_, std::move(program), std::move(pipelines));
}

void Gpu::run(Executable& executable, std::span<const Address> slots,
              std::span<const Upload> uploads) {
  const auto queue_program = [&] {
    for (const Upload& upload : uploads) {
      queue_.upload(place_of(upload.target, upload.bytes.size()), upload.bytes);
    }
    const uint64_t before = queue_.progress();
    try {
      executable.run(queue_, slots, heap_epoch_);
    } catch (const Error& error) {
      // A program that has begun may have changed variables, so it can be neither left nor rerun.
      if (queue_.progress() != before) {
        fail_with_lost_work(error);
      }
      throw;
    }
  };
  locked([&] { making_room(queue_program); });
}

void Gpu::upload(Address target, std::span<const std::byte> bytes) {
  if (bytes.empty()) {
    return;
  }
  locked([&] {
    making_room([&] { queue_.upload(place_of(target, bytes.size()), bytes); });
    queue_.account(1, static_cast<double>(bytes.size()));
  });
}

void Gpu::download(std::span<std::byte> bytes, Address source) {
  const DriverCall call;
  const std::scoped_lock lock(readback_mutex_);
  for (size_t done = 0; done < bytes.size(); done += kReadbackBytes) {
    const size_t count = std::min(bytes.size() - done, kReadbackBytes);
    wait(locked([&] {
      queue_.open().copy({readback_.get(), 0}, place_of(source + done, count), count);
      return queue_.flush();
    }));
    std::memcpy(&bytes[done], readback_->mapped(), count);
  }
}

void Gpu::check_health() {
  locked([] {});
}

void Gpu::synchronize() {
  wait(locked([&] { return queue_.flush(); }));
}

}  // namespace tfdml
