#include "plugin/stream_executor.h"

#include <new>

#include "base/arithmetic.h"
#include "base/log.h"
#include "kernels/byte_kernels.h"
#include "plugin/memory_limit.h"

namespace tfdml {
namespace {

constexpr std::align_val_t kHostAlignment{256};

Gpu& gpu_of(const SP_Device* device) {
  return *static_cast<Gpu*>(device->device_handle);
}

Address address_in(const SP_DeviceMemoryBase* memory) {
  return Address::from_pointer(memory->opaque);
}

// For callbacks that have no status. A lasting fault also fails the next call that has one.
template <typename Action>
void log_failure(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    if (logging("debug")) {
      log_line(error.what());
    }
  }
}

void describe_memory(SP_StreamExecutor& executor) {
  // On failure TensorFlow's allocator asks again for less.
  executor.allocate = [](const SP_Device* device, uint64_t size, int64_t /*space*/,
                         SP_DeviceMemoryBase* memory) {
    memory->struct_size = SP_DEVICE_MEMORY_BASE_STRUCT_SIZE;
    memory->opaque = nullptr;
    memory->size = 0;
    if (const std::optional<Address> heap = gpu_of(device).allocate_heap(size)) {
      memory->opaque = heap->pointer();
      memory->size = size;
    }
  };
  executor.deallocate = [](const SP_Device* device, SP_DeviceMemoryBase* memory) {
    if (memory->opaque != nullptr) {
      log_failure([&] { gpu_of(device).free_heap(address_in(memory)); });
    }
  };
  executor.host_memory_allocate = [](const SP_Device* /*device*/, uint64_t size) {
    return operator new(size, kHostAlignment, std::nothrow);
  };
  executor.host_memory_deallocate = [](const SP_Device* /*device*/, void* memory) {
    operator delete(memory, kHostAlignment);
  };
  executor.get_allocator_stats = [](const SP_Device* device, SP_AllocatorStats* stats) -> TF_Bool {
    stats->bytes_in_use = static_cast<int64_t>(gpu_of(device).allocated_bytes());
    return 1;
  };
  executor.device_memory_usage = [](const SP_Device* device, int64_t* free,
                                    int64_t* total) -> TF_Bool {
    const MemoryOffer offer = offer_memory(gpu_of(device).adapter().memory_bytes);
    *total = offer.total_bytes;
    *free = offer.free_bytes;
    return 1;
  };
}

void download(const SP_Device* device, void* target, const SP_DeviceMemoryBase* source,
              uint64_t size, TF_Status* status) {
  report_to(status, [&] {
    gpu_of(device).download({static_cast<std::byte*>(target), size}, address_in(source));
  });
}

void upload(const SP_Device* device, SP_DeviceMemoryBase* target, const void* source, uint64_t size,
            TF_Status* status) {
  report_to(status, [&] {
    gpu_of(device).upload(address_in(target), {static_cast<const std::byte*>(source), size});
  });
}

void copy(const SP_Device* /*device*/, SP_DeviceMemoryBase* target,
          const SP_DeviceMemoryBase* source, uint64_t size, TF_Status* status) {
  report_to(status, [&] { copy_bytes(address_in(target), address_in(source), size); });
}

void fill(const SP_Device* /*device*/, SP_Stream /*stream*/, SP_DeviceMemoryBase* target,
          uint32_t pattern, uint64_t size, TF_Status* status) {
  report_to(status, [&] { fill_bytes(address_in(target), pattern, size); });
}

void synchronize(const SP_Device* device, TF_Status* status) {
  report_to(status, [&] { gpu_of(device).synchronize(); });
}

template <auto kFunction>
constexpr auto kOnAnyStream =
    [](const SP_Device* device, SP_Stream /*stream*/, auto... rest) { kFunction(device, rest...); };

void describe_copies(SP_StreamExecutor& executor) {
  executor.sync_memcpy_dtoh = download;
  executor.sync_memcpy_htod = upload;
  executor.sync_memcpy_dtod = copy;
  executor.memcpy_dtoh = kOnAnyStream<download>;
  executor.memcpy_htod = kOnAnyStream<upload>;
  executor.memcpy_dtod = kOnAnyStream<copy>;
  executor.memset32 = fill;
  executor.memset = [](const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* target,
                       uint8_t pattern, uint64_t size, TF_Status* status) {
    fill(device, stream, target, pattern * 0x01010101U, size, status);
  };
  executor.mem_zero = [](const SP_Device* device, SP_Stream stream, SP_DeviceMemoryBase* target,
                         uint64_t size,
                         TF_Status* status) { fill(device, stream, target, 0, size, status); };
}

// TensorFlow uses events to learn when host memory of a copy is free or filled, and to order
// streams. Copies are done with host memory when they return, and there is only one queue, so
// there is never anything to wait for.
void describe_ordering(SP_StreamExecutor& executor) {
  constexpr auto kAlreadyHolds = [](auto... /*arguments*/) {};
  executor.create_stream = [](const SP_Device* device, SP_Stream* stream, TF_Status* status) {
    report_to(status, [&] { *stream = new SP_Stream_st{&gpu_of(device)}; });
  };
  executor.destroy_stream = [](const SP_Device* /*device*/, SP_Stream stream) { delete stream; };
  executor.create_stream_dependency = kAlreadyHolds;
  executor.get_stream_status = [](const SP_Device* device, SP_Stream /*stream*/,
                                  TF_Status* status) {
    report_to(status, [&] { gpu_of(device).check_health(); });
  };
  executor.create_event = [](const SP_Device* /*device*/, SP_Event* event, TF_Status* /*status*/) {
    *event = nullptr;
  };
  executor.destroy_event = kAlreadyHolds;
  executor.record_event = kAlreadyHolds;
  executor.wait_for_event = kAlreadyHolds;
  executor.get_event_status = [](const SP_Device* /*device*/, SP_Event /*event*/) {
    return SE_EVENT_COMPLETE;
  };

  executor.synchronize_all_activity = synchronize;
  executor.block_host_until_done = kOnAnyStream<synchronize>;
  executor.block_host_for_event = [](const SP_Device* device, SP_Event /*event*/,
                                     TF_Status* status) { synchronize(device, status); };
  executor.host_callback = [](const SP_Device* device, SP_Stream /*stream*/,
                              SE_StatusCallbackFn callback, void* argument) -> TF_Bool {
    const Status status;
    synchronize(device, status.get());
    callback(argument, status.get());
    return 1;
  };
}

void refuse_timer(TF_Status* status) {
  tf().TF_SetStatus(status, TF_UNIMPLEMENTED, "tfdml has no stream timers");
}

// TensorFlow insists on these, but uses timers only for tuning CUDA libraries.
void describe_timers(SP_StreamExecutor& executor) {
  executor.create_timer = [](const SP_Device* /*device*/, SP_Timer* /*timer*/, TF_Status* status) {
    refuse_timer(status);
  };
  executor.destroy_timer = [](const SP_Device* /*device*/, SP_Timer /*timer*/) {};
  executor.start_timer = [](const SP_Device* /*device*/, SP_Stream /*stream*/, SP_Timer /*timer*/,
                            TF_Status* status) { refuse_timer(status); };
  executor.stop_timer = executor.start_timer;
}

}  // namespace

void describe_stream_executor(SP_StreamExecutor& executor) {
  describe_memory(executor);
  describe_copies(executor);
  describe_ordering(executor);
  describe_timers(executor);
}

}  // namespace tfdml
