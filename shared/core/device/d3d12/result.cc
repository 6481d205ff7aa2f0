#include "device/d3d12/result.h"

#include <array>
#include <cstdio>
#include <string>

#include "base/error.h"
#include "device/common.h"

namespace tfdml::d3d12 {
namespace {

// WSL's libraries also return the value that E_OUTOFMEMORY has outside Win32.
constexpr auto kOtherOutOfMemory = static_cast<HRESULT>(0x80000002);

const char* meaning(HRESULT result) {
  switch (result) {
    case E_OUTOFMEMORY:
    case kOtherOutOfMemory:
      return "out of memory";
    case E_INVALIDARG:
      return "invalid argument";
    case DXGI_ERROR_INVALID_CALL:
      return "invalid call";
    case DXGI_ERROR_UNSUPPORTED:
      return "not supported by the driver";
    case DXGI_ERROR_DEVICE_REMOVED:
      return "device removed";
    case DXGI_ERROR_DEVICE_HUNG:
      return "device hung";
    case DXGI_ERROR_DEVICE_RESET:
      return "device reset";
    case DXGI_ERROR_DRIVER_INTERNAL_ERROR:
      return "internal driver error";
    default:
      return "failure";
  }
}

const char* advice_on(HRESULT removal) {
  if (removal == DXGI_ERROR_DEVICE_HUNG) {
    return "Windows stops GPU work that takes too long, so try a smaller batch";
  }
  if (is_out_of_memory(removal)) {
    return "Try a smaller batch, or close other programs that use the GPU";
  }
  return "Sleep, a driver update or another program can cause this; if it recurs, update the "
         "driver";
}

}  // namespace

bool is_out_of_memory(HRESULT result) {
  return result == E_OUTOFMEMORY || result == kOtherOutOfMemory;
}

std::string describe(HRESULT result) {
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "0x%08x", static_cast<unsigned>(result));
  return cat(meaning(result), " (", code.data(), ")");
}

void fail_with(HRESULT result, const char* action, ID3D12Device* device) {
  const HRESULT removal = device == nullptr ? S_OK : device->GetDeviceRemovedReason();
  if (FAILED(removal)) {
    fail_for_good(cat("Direct3D 12 could not ", action, ": the device was removed. Reason: ",
                      describe(removal), ". ", advice_on(removal)));
  }
  fail(is_out_of_memory(result) ? ErrorCode::resource_exhausted : ErrorCode::internal,
       "Direct3D 12 could not ", action, ": ", describe(result));
}

}  // namespace tfdml::d3d12
