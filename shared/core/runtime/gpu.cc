#include "runtime/gpu.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "base/error.h"

namespace tfdml {
namespace {

constexpr size_t kReadbackBytes = size_t{16} << 20U;

}  // namespace

Gpu& Gpu::get(int number) {
  static std::mutex mutex;
  // Never destroyed: under WSL, Direct3D 12 unloads itself before static destructors run.
  static auto* const gpus = new std::map<int, std::unique_ptr<Gpu>>();
  const std::scoped_lock lock(mutex);
  std::unique_ptr<Gpu>& gpu = (*gpus)[number];
  if (!gpu) {
    gpu.reset(new Gpu(number, visible_adapters().at(number)));
  }
  return *gpu;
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
  const std::scoped_lock lock(mutex_);
  if (fault_) {
    std::rethrow_exception(fault_);
  }
  try {
    return action();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::resource_exhausted) {
      fault_ = std::current_exception();
    }
    throw;
  }
}

void Gpu::wait(Ticket ticket) {
  try {
    // Without the lock, so that other threads can queue work meanwhile.
    device_->wait(ticket);
  } catch (const Error&) {
    const std::scoped_lock lock(mutex_);
    fault_ = std::current_exception();
    throw;
  }
}

void Gpu::rebind_heaps() {
  device_->wait(queue_.flush());
  std::vector<Buffer*> buffers;
  buffers.reserve(heaps_.size());
  for (const std::unique_ptr<Buffer>& heap : heaps_) {
    buffers.push_back(heap.get());
  }
  device_->bind_heaps(buffers);
  ++heap_epoch_;
}

std::optional<Address> Gpu::allocate_heap(size_t bytes) {
  return locked([&]() -> std::optional<Address> {
    const auto slot = std::ranges::find(heaps_, nullptr, &std::unique_ptr<Buffer>::get);
    if (bytes > limits().max_heap_bytes || slot == heaps_.end()) {
      return std::nullopt;
    }
    *slot = device_->create_buffer(BufferKind::heap, bytes);
    rebind_heaps();
    return Address{.heap = static_cast<uint8_t>(slot - heaps_.begin()), .gpu = number_};
  });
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
  std::vector<std::shared_ptr<Pipeline>> pipelines = pipelines_.pipelines_for(program);
  return std::make_shared<Executable>(*device_, std::move(program), std::move(pipelines));
}

void Gpu::run(Executable& executable, std::span<const Address> slots,
              std::span<const Upload> uploads) {
  locked([&] {
    for (const Upload& upload : uploads) {
      queue_.upload(place_of(upload.target, upload.bytes.size()), upload.bytes);
    }
    executable.run(queue_, slots, heap_epoch_);
  });
}

void Gpu::upload(Address target, std::span<const std::byte> bytes) {
  if (bytes.empty()) {
    return;
  }
  locked([&] {
    queue_.upload(place_of(target, bytes.size()), bytes);
    queue_.account(1, static_cast<double>(bytes.size()));
  });
}

void Gpu::download(std::span<std::byte> bytes, Address source) {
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
