// Under WSL, Direct3D 12 takes an eventfd wherever Windows takes an event handle.
#include <poll.h>
#include <sys/eventfd.h>

#include <cerrno>
#include <mutex>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "device/os.h"

namespace tfdml::os {
namespace {

// Descriptors are reused and never closed: a fence may signal one after its waiter has left, and by
// then the number of a closed one could belong to a user's file.
class EventPool {
 public:
  int take() {
    const std::scoped_lock lock(mutex_);
    if (!idle_.empty()) {
      const int descriptor = idle_.back();
      idle_.pop_back();
      return descriptor;
    }
    const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (descriptor < 0) {
      fail(ErrorCode::resource_exhausted,
           "cannot create an event to wait for the GPU: ", std::generic_category().message(errno));
    }
    return descriptor;
  }

  void give_back(int descriptor) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(descriptor);
  }

 private:
  std::mutex mutex_;
  std::vector<int> idle_;
};

EventPool& event_pool() {
  static auto* const pool = new EventPool();
  return *pool;
}

}  // namespace

FenceEvent::FenceEvent() : handle_(event_pool().take()) {}

FenceEvent::~FenceEvent() {
  event_pool().give_back(static_cast<int>(handle_));
}

void* FenceEvent::handle() const {
  return reinterpret_cast<void*>(handle_);  // NOLINT(performance-no-int-to-ptr)
}

void FenceEvent::wait(std::chrono::milliseconds timeout) const {
  pollfd event{.fd = static_cast<int>(handle_), .events = POLLIN};
  if (poll(&event, 1, static_cast<int>(timeout.count())) > 0) {
    eventfd_t signals = 0;
    eventfd_read(event.fd, &signals);
  }
}

}  // namespace tfdml::os
