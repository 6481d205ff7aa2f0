#pragma once

#include <string>

#include "directx_headers.h"

namespace tfdml::d3d12 {

using Microsoft::WRL::ComPtr;

bool is_out_of_memory(HRESULT result);
std::string describe(HRESULT result);

// `action` completes "could not …". If `device` has been removed, the error gives the reason.
[[noreturn]] void fail_with(HRESULT result, const char* action, ID3D12Device* device);

inline void check(HRESULT result, const char* action, ID3D12Device* device = nullptr) {
  if (FAILED(result)) {
    fail_with(result, action, device);
  }
}

}  // namespace tfdml::d3d12
