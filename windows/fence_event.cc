#include "base/error.h"
#include "device/os.h"
#include "handle.h"

namespace tfdml::os {

FenceEvent::FenceEvent()
    : handle_(reinterpret_cast<intptr_t>(CreateEventW(nullptr, FALSE, FALSE, nullptr))) {
  if (handle_ == 0) {
    fail(ErrorCode::resource_exhausted,
         "cannot create an event to wait for the GPU: ", last_error());
  }
}

FenceEvent::~FenceEvent() {
  CloseHandle(handle());
}

void* FenceEvent::handle() const {
  return as_handle(handle_);
}

void FenceEvent::wait(std::chrono::milliseconds timeout) const {
  WaitForSingleObject(handle(), static_cast<DWORD>(timeout.count()));
}

}  // namespace tfdml::os
