// The parts of device.h's contract that both APIs keep in the same way.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <thread>

#include "base/error.h"
#include "base/platform.h"
#include "device/device.h"

namespace tfdml {

// Direct3D 12 allows no more below resource binding tier 3.
constexpr uint32_t kMaxHeapSlots = 64;
constexpr size_t kMaxBufferBytes = size_t{1} << 31;

// Throws the error after which a device is of no more use.
[[noreturn]] void fail_for_good(std::string_view cause);

// The bytes to allocate for a buffer: never none, and enough for whole vectors at its end.
size_t allocation_bytes(BufferKind kind, size_t bytes, const DeviceLimits& limits);

// Drivers answer a bad command with a lost device or a crash, so none may reach them.
void check_dispatch(BufferKind kind, BufferOffset parameters, uint32_t groups_x, uint32_t groups_y);
void check_copy(BufferKind target_kind, BufferOffset target, BufferKind source_kind,
                BufferOffset source, size_t bytes);

// Throws in a process that was forked after the first call: drivers do not follow a fork.
void check_not_forked();

// Polls for a moment, because waking a blocked thread takes as long as a small model's step.
template <typename Condition>
bool spin_until(const Condition& condition) {
  constexpr std::chrono::microseconds kSpinTime{500};
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::yield();
  }
  return true;
}

// For waits that are rare and may be long. False if the deadline comes first.
template <typename Condition>
bool sleep_until(const Condition& condition, std::chrono::steady_clock::time_point deadline) {
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

template <typename FunctionPointer>
FunctionPointer find_function(const SharedLibrary& library, const char* name) {
  void* function = library.find(name);
  if (function == nullptr) {
    fail(ErrorCode::unavailable, "the library that should export ", name, " does not");
  }
  return reinterpret_cast<FunctionPointer>(function);
}

}  // namespace tfdml
